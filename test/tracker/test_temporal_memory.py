import numpy as np
import pytest

from planet_tracker_ros.tracker.temporal_memory import TemporalMemory

ROW = np.array([0])


def remembered(ticks, size, stride, now):
    """The ticks whose sightings are still held. Each embedding is its own tick."""
    memory = TemporalMemory(1, size, 1)
    for tick in ticks:
        memory.remember(ROW, np.array([[tick]]), tick / 30, stride)
    ages = memory.ages(now / 30, stride)[0]
    held = memory.embeddings[0, ages >= 0, 0]
    np.testing.assert_allclose(now - 30 * ages[ages >= 0], held, atol=1e-6)
    return sorted(held.astype(int).tolist())


@pytest.mark.parametrize("seed", range(20))
def test_half_is_recent_and_half_is_strided(seed):
    rng = np.random.default_rng(seed)
    half, stride, now = rng.integers(1, 20), rng.integers(1, 20), rng.integers(1, 600)
    recent = list(range(max(0, now - half + 1), now + 1))
    strided = list(range(0, recent[0], stride))[-half:]
    assert remembered(range(now + 1), 2 * half, stride, now) == strided + recent


@pytest.mark.parametrize("step", [1, 2, 3, 4])
def test_the_reach_is_the_same_at_any_frame_rate(step):
    oldest = remembered(range(0, 601, step), 30, 12, 600)[0]
    assert 180 < 600 - oldest <= 195


def test_the_last_sighting_stays_until_the_horizon():
    assert remembered([7], 30, 12, 7 + 195) == [7]
    assert remembered([7], 30, 12, 7 + 196) == []
