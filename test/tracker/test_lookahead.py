import threading
from dataclasses import replace

import numpy as np
import pytest
from helpers import table, tracker_for

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.tracker.lookahead import track_ahead


@pytest.mark.parametrize("seed", range(3))
def test_working_ahead_changes_no_track_and_wastes_no_detector_run(seed):
    scene, asked, rng = patrol((320, 240)), [], np.random.default_rng(seed)
    times = np.cumsum(rng.choice([0, 0.05, 0.125, 0.25, -0.3], 24, p=[0.1, 0.5, 0.2, 0.1, 0.1]))
    frames = [replace(scene.frame(n), time=time) for n, time in enumerate(times, 1)]
    one, other = (tracker_for(scene, detector_period=0.25, tracker_megapixels=0.05) for _ in "ab")
    expected = [one.update(frame) for frame in frames]

    def propose(frame, propose=scene.propose):
        asked.append((frame.number, threading.current_thread() is threading.main_thread()))
        return propose(frame)

    scene.propose, scene.is_slow = propose, True
    actual = [result for _, result, _ in track_ahead(other, frames)]
    np.testing.assert_array_equal(table(actual), table(expected))
    assert asked == [(n, False) for n, result in enumerate(expected, 1) if result.detector_ran]


def test_the_frames_before_a_fault_are_all_given():
    def frames():
        yield from map(scene.frame, (1, 2, 3))
        raise TrackerError("damaged")

    scene, numbers = patrol((320, 240)), []
    with pytest.raises(TrackerError, match="damaged"):
        numbers.extend(frame.number for frame, _, _ in track_ahead(tracker_for(scene), frames()))
    assert numbers == [1, 2, 3]
