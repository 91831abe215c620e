from dataclasses import replace

import numpy as np
import pytest
from helpers import table, track, tracker_for, visible_ids
from scipy.spatial.transform import Rotation

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene, patrol
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.tracker.tbsp import duplicates_a_track


def glance(time):
    """Turns right away between 1 s and 2 s, and back between 4 s and 5 s."""
    return np.interp(time, [1, 2, 4, 5], [0, 1.6, 1.6, 0])


def errors(scene, result, number):
    centres = np.array([board.centre(scene.time_of(number)) for board in scene.boards])
    return [np.linalg.norm(centres - t.place.position, axis=1).min() for t in result.tracks]


@pytest.mark.parametrize(("geometry", "limit"), [("depth", 0.3), ("ground", 0.4)])
def test_centres_are_placed_in_the_world(geometry, limit):
    scene = patrol()
    results = track(scene, 20, geometry=geometry)
    assert [visible_ids(result) for result in results] == [[1, 2, 3]] * 20
    assert max(errors(scene, results[-1], 20)) < limit


def test_moving_the_origin_by_5000_km_changes_no_track():
    far = Pose(Rotation.from_euler("z", 2).as_matrix(), np.array([3e6, -4e6, 0]))
    for geometry in ("depth", "ground"):
        near = table(track(patrol(), 20, geometry=geometry))
        moved = table(
            track(patrol(), 20, lambda f: replace(f, pose=far @ f.pose), geometry=geometry)
        )
        moved[:, -3:] = far.inverse().apply(moved[:, -3:])
        assert len(near) == 60
        np.testing.assert_allclose(moved, near, atol=5e-3)


def test_identities_survive_looking_away_only_with_the_long_memory():
    scene = ToyScene([Board(5, 1), Board(6, -1)], glance, rate=10)
    results = track(scene, 55)
    assert results[38].tracks == []
    assert visible_ids(results[-1]) == [1, 2]
    assert visible_ids(track(scene, 55, memory_stride=1)[-1]) == [3, 4]


def test_a_still_object_stays_put_while_the_camera_turns():
    scene = ToyScene([Board(5, 0)], lambda time: 0.3 * np.sin(3.3 * time))
    places = [result.tracks[0].place for result in track(scene, 30)[10:]]
    assert np.ptp([place.position for place in places], axis=0).max() < 0.15
    assert max(np.linalg.norm(place.velocity) for place in places) < 0.25


def test_track_queries_follow_by_the_image_between_detector_runs():
    scene = ToyScene([Board(5, 1, (0, -0.8))])
    results = track(scene, 30, lambda f: replace(f, camera=None), detector_period=10)
    assert sum(result.detector_ran for result in results) == 1
    (followed,), (box, _) = results[-1].tracks, scene.boxes(30)[0]
    assert followed.visible
    assert followed.box[0] + followed.box[2] / 2 == pytest.approx(640 * box[0], abs=12)


@pytest.mark.parametrize(
    "missing", [{"camera": None}, {"depth": None}, {"depth": np.zeros((9, 9))}]
)
def test_no_position_is_invented(missing):
    last = track(patrol(), 3, lambda frame: replace(frame, **missing))[-1]
    assert [track.place for track in last.tracks] == [None] * 3


def test_nothing_beyond_max_range_is_placed():
    tracks = track(ToyScene([Board(4, 1), Board(9, -1)]), 2, max_range=6)[-1].tracks
    assert sorted(track.place is None for track in tracks) == [False, True]


def test_without_a_pose_places_are_in_the_cameras_frame():
    last = track(ToyScene([Board(5, 1)]), 3, lambda frame: replace(frame, pose=None))[-1]
    assert not last.in_world
    assert last.tracks[0].place.velocity is None
    np.testing.assert_allclose(last.tracks[0].place.position, [-1, 0.35, 5], atol=0.3)


def test_a_jump_of_the_world_frame_moves_only_the_output():
    def jump(frame):
        return replace(
            frame, world_from_odom=Pose(translation=np.array([50.0 * (frame.number > 3), 0, 0]))
        )

    plain, jumped = table(track(patrol(), 6)), table(track(patrol(), 6, jump))
    plain[plain[:, 0] >= 3, -3] += 50
    np.testing.assert_allclose(jumped, plain)


def test_a_looping_input_tracks_the_same_with_new_numbers():
    scene = patrol()
    tracker = tracker_for(scene)
    first, second = (table([tracker.update(scene.frame(n)) for n in range(1, 6)]) for _ in range(2))
    first[:, 1] += 3
    np.testing.assert_allclose(second, first)


def test_the_detector_runs_by_stream_time():
    ran = [result.detector_ran for result in track(patrol(rate=20), 11, detector_period=0.25)]
    assert np.flatnonzero(ran).tolist() == [0, 5, 10]


def test_a_hidden_track_coasts_and_grows_less_certain():
    scene = ToyScene([Board(5, 1, (0, -0.6), present=(0, 1.5))])
    hidden = [t for r in track(scene, 36) for t in r.tracks if not t.visible]
    assert len(hidden) > 8
    assert (np.diff([t.place.position[1] for t in hidden]) < -0.02).all()
    assert (np.diff([np.trace(t.place.covariance) for t in hidden]) > 0).all()


def test_from_straight_above_the_centre_is_under_the_boxs_centre():
    scene = ToyScene([Board(14, 1.5)])
    down = Pose(np.diag([1.0, -1, -1]), np.array([0, 0, 20.0]))
    last = track(scene, 5, lambda frame: replace(frame, pose=down), geometry="ground")[-1]
    box, position = scene.boxes(5)[0][0], last.tracks[0].place.position
    seen_at = scene.camera.project(down.inverse().apply(position[None]))[0]
    assert (np.abs(seen_at - box[:2]) < 0.15 * box[3]).all()
    assert -0.2 < position[2] < 2


def test_without_a_pose_a_jolt_of_the_camera_is_read_from_the_images():
    boards = [Board(9, y) for y in (-1.5, 0, 1.5)]
    scene = ToyScene(boards, lambda time: 0.11 * (time > 0.3))
    last = track(scene, 8, lambda f: replace(f, camera=None), detector_period=10)[-1]
    truth = sorted(640 * box[0] for box, _ in scene.boxes(8).values())
    followed = sorted(t.box[0] + t.box[2] / 2 for t in last.tracks if t.visible)
    assert followed == pytest.approx(truth, abs=6)


def test_tracker_megapixels_sets_the_networks_input():
    tracker = tracker_for(patrol(), tracker_megapixels=0.05)
    assert len(tracker.update(patrol().frame(1)).tracks) == 3
    assert tracker.state.view.image.shape == (192, 256, 3)


def test_tbsp_spares_another_class():
    track_box, box = np.array([[0.5, 0.5, 0.2, 0.4]]), np.array([0.5, 0.58, 0.2, 0.4])
    assert duplicates_a_track(box, 1, track_box, np.array([1]))
    assert not duplicates_a_track(box, 2, track_box, np.array([1]))
    assert not duplicates_a_track(box + [0.15, 0, 0, 0], 1, track_box, np.array([1]))


@pytest.mark.parametrize("seed", range(4))
def test_wild_input_breaks_no_invariant(seed):
    rng, scene = np.random.default_rng(seed), patrol()
    tracker, time, newest = tracker_for(scene, max_tracks=4, entry_threshold=0.2), 0.0, 0
    known = set()
    for number in rng.integers(1, 60, 40):
        frame = scene.frame(number)
        time += rng.choice([0, 1e-3, 0.1, 0.1, 2, 1e4])
        pose = Pose(Rotation.random(random_state=rng).as_matrix(), rng.normal(0, 5, 3))
        depth = rng.choice([np.nan, np.inf, 0, 1e-4, 3, 6e4], (30, 40)).astype(np.float32)
        faults = [
            {},
            {},
            {"pose": None},
            {"pose": pose},
            {"depth": depth},
            {"camera": None},
            {"image": frame.image[:7, :300]},
        ]
        tracks = tracker.update(replace(frame, time=time, **rng.choice(faults))).tracks
        ids = [track.id for track in tracks]
        assert len(set(ids)) == len(ids) <= 4
        assert all(identity in known or identity > newest for identity in ids)
        known.update(ids)
        newest = max(known, default=0)
        assert all(np.isfinite(t.box).all() and 0 <= t.score <= 1 for t in tracks)
        assert all(np.linalg.eigvalsh(t.place.covariance).min() > 0 for t in tracks if t.place)
    assert known
