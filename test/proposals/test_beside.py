import threading

import pytest
from helpers import tracker_for, visible_ids

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.proposals.beside import Beside


class Held(ToyScene):
    """A detector that answers when the test lets it."""

    def __init__(self, rate=30):
        super().__init__([Board(5, 1, (0, -0.5))], rate=rate)
        self.allowed, self.asked, self.error = threading.Semaphore(0), [], None

    def propose(self, frame):
        self.asked.append(frame.number)
        assert self.allowed.acquire(timeout=120)
        if self.error:
            raise self.error
        return super().propose(frame)


def answer(scene, tracker):
    scene.allowed.release()
    tracker.detector.running.exception()


@pytest.mark.parametrize("late", [1, 8, 70])
def test_the_stream_goes_on_and_late_boxes_are_carried_to_the_present(late):
    scene = Held()
    tracker = tracker_for(Beside(scene, lambda: 0), detector_period=10, tracker_megapixels=0.1)
    assert not any(tracker.update(scene.frame(n)).tracks for n in range(1, late + 1))
    answer(scene, tracker)
    result = tracker.update(scene.frame(late + 1))
    assert (visible_ids(result), result.detector_ran, scene.asked) == ([1], True, [1])
    box, (truth, _) = result.tracks[0].box, scene.boxes(late + 1)[0]
    assert box[0] + box[2] / 2 == pytest.approx(640 * truth[0], abs=12)


def test_an_answer_from_before_a_reset_is_not_used():
    scene = Held()
    tracker = tracker_for(Beside(scene, lambda: 0), detector_period=10)
    tracker.update(scene.frame(1))
    tracker.reset()
    tracker.update(scene.frame(20))
    answer(scene, tracker)
    assert not tracker.update(scene.frame(21)).tracks
    answer(scene, tracker)
    assert visible_ids(tracker.update(scene.frame(22))) == [1]


def test_a_slow_camera_waits_for_the_detector():
    scene = Held(rate=1)
    tracker = tracker_for(Beside(scene, lambda: 1e3))
    tracker.update(scene.frame(1))
    answer(scene, tracker)
    scene.allowed.release()
    assert tracker.update(scene.frame(2)).tracks[0].confirmed
    assert scene.asked == [1, 2]


def test_a_fault_in_its_thread_is_raised_once_and_the_detector_runs_again():
    scene = Held()
    tracker, scene.error = (
        tracker_for(Beside(scene, lambda: 0), detector_period=10),
        TrackerError("x"),
    )
    tracker.update(scene.frame(1))
    answer(scene, tracker)
    with pytest.raises(TrackerError):
        tracker.update(scene.frame(2))
    scene.error = None
    tracker.update(scene.frame(3))
    answer(scene, tracker)
    assert visible_ids(tracker.update(scene.frame(4))) == [1]
