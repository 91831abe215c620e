import numpy as np
import pytest
from helpers import xyz
from robot import Robot, seen
from scipy.spatial.transform import Rotation

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.messages.clouds import decode_cloud
from planet_tracker_ros.messages.images import decode_image
from planet_tracker_ros.messages.inputs import CAMERA_FRAME
from planet_tracker_ros.messages.markers import DELETE

STREET = ToyScene(
    [
        Board(4, -1.5, name="dog"),
        Board(7, 0, (0, -0.6), name="person"),
        Board(5, 1.5, present=(0, 0.5), name="person"),
    ]
)


def named(tracks, y):
    return min(tracks, key=lambda track: abs(track.position.y - y)).id


def test_the_target_is_the_nearest_of_its_class_and_stops_when_that_is_lost():
    robot = Robot()
    tracks = robot.play(STREET, [1, 2])[-1]
    assert "~/target" not in robot.heard
    assert robot.pipeline.select(0, "Person") == named(tracks, 1.5)
    robot.play(STREET, range(3, 14))
    targets = robot.heard["~/target"]
    assert 6 <= len(targets) <= 9
    for target in targets:
        turn = target.pose.orientation
        np.testing.assert_allclose(xyz(target.pose.position), [5, 1.5, 0.85], atol=0.5)
        assert 2 * np.arctan2(turn.z, turn.w) == pytest.approx(np.arctan2(1.5, 5), abs=0.05)


def test_a_refused_selection_says_why_and_keeps_the_target():
    robot = Robot()
    dog = named(robot.play(STREET, [1, 2])[-1], -1.5)
    assert robot.pipeline.select(dog, "") == dog
    for request in ((99, ""), (0, "cat"), (dog, "person")):
        with pytest.raises(TrackerError, match=f"not being tracked; the tracks are: .*dog {dog}"):
            robot.pipeline.select(*request)
    assert robot.pipeline.target == dog
    assert robot.pipeline.select(0, "") == 0


def test_a_reset_withdraws_tracks_and_target_and_numbers_go_on():
    robot = Robot()
    robot.play(STREET, [1, 2])
    robot.pipeline.select(1, "")
    robot.pipeline.reset()
    assert (robot.last("~/tracks").tracks, robot.pipeline.target) == ([], 0)
    assert [track.id for track in robot.play(STREET, [3])[0]] == [4, 5, 6]


@pytest.mark.parametrize(
    ("which", "frames"),
    [
        ("confirmed", ["a_track_1", "a_track_2", "a_track_3"]),
        ("target", ["a_track_2"]),
        ("none", []),
    ],
)
def test_only_confirmed_tracks_get_a_frame(which, frames):
    robot = Robot(tf_frames=which, tf_prefix="a_")
    robot.play(STREET, [1])
    robot.pipeline.select(2, "")
    robot.play(STREET, [2])
    assert [
        link.child_frame_id for each in robot.heard["/tf"] for link in each.transforms
    ] == frames


def test_obstacles_ring_each_track_in_the_cameras_frame():
    robot = Robot()
    tracks, cloud = robot.play(STREET, [1])[0], robot.last("~/obstacles")
    assert cloud.header.frame_id == CAMERA_FRAME
    points = STREET.pose(0).apply(decode_cloud(cloud))
    gaps = [np.hypot(*(points - xyz(t.position))[:, :2].T) - t.size.x / 2 for t in tracks]
    on_ring = np.abs(gaps) < 1e-3
    assert on_ring.any(0).all()
    assert (on_ring.sum(1) >= [3 * np.pi * track.size.x / 0.05 for track in tracks]).all()
    assert 0 < points[:, 2].min() < points[:, 2].max() < 1.7


def test_markers_show_everything_and_hidden_tracks_differently():
    robot = Robot()
    tracks = robot.play(STREET, range(1, 15))[-1]
    walker, gone = (next(t for t in tracks[1:] if t.state == state) for state in (0, 1))
    shown = {(m.ns, m.id): m for m in robot.last("~/markers").markers if m.action != DELETE}
    start, end = map(xyz, shown["velocity", walker.id].points)
    np.testing.assert_allclose(end - start, xyz(walker.velocity))
    assert (np.diff([point.y for point in shown["trail", walker.id].points]) < 0).all()
    assert [shown["label", t.id].text for t in (walker, gone)] == [
        f"person#{walker.id}",
        f"person#{gone.id}\nhidden",
    ]
    assert shown["box", gone.id].color.a < shown["box", walker.id].color.a
    ball = shown["uncertainty", walker.id]
    axes = Rotation.from_quat([*xyz(ball.pose.orientation), ball.pose.orientation.w]).as_matrix()
    covariance = axes * (xyz(ball.scale) / 5.6) ** 2 @ axes.T
    np.testing.assert_allclose(covariance.ravel(), walker.position_covariance, atol=1e-9)


def test_every_output_has_the_images_stamp_and_labels_follow_the_detector():
    robot, messages = Robot(), seen(STREET, 2)
    robot.play(STREET, [1])
    robot.pipeline.select(1, "")
    robot.send(messages)
    stamped = [
        robot.last(topic) for topic in robot.heard if topic not in ("~/labels", "/tf", "~/markers")
    ]
    stamped += [*robot.last("/tf").transforms, *robot.last("~/markers").markers]
    assert len(robot.heard) == 10
    assert all(each.header.stamp == messages["image"].header.stamp for each in stamped)
    assert {entry.class_name for entry in robot.last("~/labels").class_map} == {
        "object",
        "dog",
        "person",
    }
    drawn = (decode_image(robot.last("~/debug_image")) != STREET.frame(2).image).any(2)
    assert 0 < drawn.mean() < 0.05


def test_classes_change_without_losing_the_other_tracks():
    robot = Robot(exit_frames=2)
    dog = named(robot.play(STREET, [1, 2])[-1], -1.5)
    tracker = robot.pipeline.tracker
    tracker.configure(tracker.settings.changed({"classes": "dog", "memory_stride": 3}))
    assert [track.id for track in robot.play(STREET, range(3, 10))[-1]] == [dog]


def test_a_slow_detectors_boxes_are_carried_forward():
    """They come 0.4 s late, when the board has moved by more than its width."""
    robot, scene = Robot(), ToyScene([Board(5, 2, (0, -1.8))])
    for number in range(1, 25):
        late = scene.detections(number - 6) if number % 6 == 1 and number > 6 else None
        tracks = robot.send(seen(scene, number, detections=late))
        assert [(track.id, track.state) for track in tracks] == [(1, 0)] * (number > 6)
        for track in tracks:
            assert track.box.center.position.x == pytest.approx(
                640 * scene.boxes(number)[0][0][0], abs=15
            )
    assert tracks[0].confirmed


def test_a_failure_in_the_tracker_is_reported_and_survived(monkeypatch):
    robot = Robot()
    with monkeypatch.context() as patch:
        patch.setattr(robot.pipeline.tracker, "update", lambda *_: 1 / 0)
        robot.receive(seen(STREET, 1))
        robot.pipeline.run_once(5)
    assert "division by zero" in robot.diagnostics()["tracker"].message
    robot.health.clear("failure")
    assert len(robot.play(STREET, [2])[0]) == 3
