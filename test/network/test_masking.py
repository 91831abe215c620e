"""Garbage in empty rows changes no active output."""

from functools import partial

import numpy as np
import pytest
from helpers import engine, tracker_for

from planet_tracker_ros.evaluation.toy_scene import patrol


def with_garbage(record, value, rng):
    parts = [np.array(part, float) for part in record[1:]]
    for part in parts:
        part[~record.active] = value * rng.normal(size=part[~record.active].shape)
    return type(record)(record.active, *parts)


@pytest.fixture(scope="module")
def calls():
    """What the tracker hands the network on its fifth frame."""
    scene, seen = patrol(), {}
    tracker = tracker_for(scene)

    def spy(step, *inputs):
        copies = [type(x)(*map(np.copy, x)) if hasattr(x, "active") else x for x in inputs]
        seen[step.__name__] = copies
        return step(*inputs)

    with pytest.MonkeyPatch.context() as patch:
        for step in (tracker.engine.decode, tracker.engine.identify):
            patch.setattr(tracker.engine, step.__name__, partial(spy, step))
        for number in range(1, 6):
            tracker.update(scene.frame(number))
    return seen


@pytest.mark.parametrize("garbage", [1.0, 1e30, np.inf, np.nan])
def test_the_decoder_ignores_empty_slots_and_proposals(calls, garbage):
    frame, optics, tracks, proposals = calls["decode"]
    rng = np.random.default_rng(0)
    clean = engine("torch").decode(frame, optics, tracks, proposals)
    dirty = engine("torch").decode(
        frame, optics, *(with_garbage(r, garbage, rng) for r in (tracks, proposals))
    )
    active = np.append(tracks.active, proposals.active)
    assert active.sum() == 6
    for expected, actual in zip(clean, dirty, strict=True):
        np.testing.assert_array_equal(
            actual[active[: len(actual)]], expected[active[: len(actual)]]
        )
        assert np.isfinite(actual).all()


def test_the_number_of_empty_slots_does_not_matter(calls):
    """Without the attention mask, it would."""
    frame, optics, tracks, _ = calls["decode"]
    tight = type(tracks)(*(part[tracks.active] for part in tracks))
    roomy, few = (engine("torch").decode(frame, optics, slots, None) for slots in (tracks, tight))
    np.testing.assert_allclose(few.states, roomy.states[tracks.active], atol=1e-4)


@pytest.mark.parametrize("garbage", [1.0, np.nan])
def test_the_id_decoder_ignores_empty_rows(calls, garbage):
    sightings, memories = calls["identify"]
    rng = np.random.default_rng(0)
    clean = engine("torch").identify(sightings, memories).logits
    dirty = (
        engine("torch")
        .identify(*(with_garbage(r, garbage, rng) for r in (sightings, memories)))
        .logits
    )
    np.testing.assert_array_equal(dirty[sightings.active], clean[sightings.active])
    assert memories.active[clean[sightings.active].argmax(1)].all()
