"""Entry, exit and overflow, through the whole tracker."""

import pytest
from helpers import track, tracker_for, visible_ids

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene, patrol


def test_entry_follows_its_threshold():
    scene = ToyScene([Board(5, 0)])
    score = track(scene, 1)[0].tracks[0].score
    assert visible_ids(track(scene, 1, entry_threshold=score - 0.03)[0]) == [1]
    assert track(scene, 1, entry_threshold=score + 1e-6)[0].tracks == []


def test_a_track_is_hidden_below_the_exit_threshold():
    scene = ToyScene([Board(5, 0)])
    for threshold, visible in ((0.5, True), (1.0, False)):
        second = track(scene, 2, detector_period=10, exit_threshold=threshold)[1]
        assert second.tracks[0].visible is visible


@pytest.mark.parametrize("exit_frames", [1, 3, 8])
def test_a_slot_is_freed_after_exit_frames_hidden(exit_frames):
    results = track(ToyScene([Board(5, 0, present=(0, 0.3))]), 20, exit_frames=exit_frames)
    states = [result.tracks[0].visible for result in results if result.tracks]
    assert states[:5] == [True] * 5
    assert states.count(False) == exit_frames - 1
    assert results[-1].tracks == []


def test_a_full_memory_keeps_its_tracks_and_reports_the_overflow():
    """Two boards hold both slots while the detector sees only two newcomers."""
    scene = ToyScene(
        [Board(5, 2), Board(5, 0.7), *(Board(7, y, present=(0.3, 9)) for y in (-1, -3))]
    )
    results = track(scene, 7, max_tracks=2)
    assert [visible_ids(result) for result in results] == [[1, 2]] * 7
    assert [result.overflow for result in results] == [0] * 5 + [2] * 2


def test_objects_beyond_max_tracks_count_as_overflow():
    results = track(patrol(), 4, max_tracks=2)
    assert [(visible_ids(result), result.overflow) for result in results] == [([1, 2], 1)] * 4


def test_the_last_slot_goes_to_the_best_score():
    scene = ToyScene([Board(5, 2), *(Board(6, y, present=(0.1, 9)) for y in (0, -2))])
    tracker = tracker_for(scene, max_tracks=2, entry_threshold=0.1)
    tracker.update(scene.frame(1))
    found = scene.propose(scene.frame(3))
    newcomers = type(found)(found.boxes[:2], found.logits[:2] - [0, 3], found.labels[:2])
    scene.propose = lambda frame: newcomers
    result = tracker.update(scene.frame(3))
    assert result.overflow == 1
    assert result.tracks[1].place.position[1] == pytest.approx(0, abs=0.3)


def test_no_shape_depends_on_the_number_of_objects():
    scene = ToyScene([Board(6, y - 2, present=(0.2 * y + 0.1, 1.2)) for y in range(5)])
    tracker = tracker_for(scene, detector_period=0.1)
    tracker.engine.programs.clear()
    counts = {len(visible_ids(tracker.update(scene.frame(n)))) for n in range(1, 26)}
    assert counts >= {0, 1, 5}
    assert sorted(step for step, _ in tracker.engine.programs) == [
        "decode",
        "encode",
        "follow",
        "identify",
        "seed",
    ]
