"""What goes wrong for users of other nodes. The faults of DDS itself are in test_node.py."""

import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import (
    compressed_message,
    header,
    image_message,
    info_message,
    links,
    make,
    transform_message,
    xyz,
)
from robot import Robot, seen
from scipy.spatial.transform import Rotation

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene, patrol
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages import inputs
from planet_tracker_ros.messages.inputs import CAMERA_FRAME, START, tf_message
from planet_tracker_ros.messages.markers import DELETE
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.node.diagnostics import ERROR, OK, WARN

STILL = ToyScene([Board(5, 1)])
CENTRE = STILL.boards[0].centre(0)
NO_TIME = header(0).stamp


def without(*topics):
    return lambda messages: messages | dict.fromkeys(topics)


def ids(tracks):
    return [track.id for track in tracks if track.state == 0]


def position(tracks):
    (track,) = tracks
    assert track.has_position
    return xyz(track.position)


def test_absent_depth_is_named_and_2d_goes_on():
    robot = Robot()
    (track,) = robot.play(STILL, [1, 2], without("depth"))[-1]
    assert not track.has_position
    assert robot.faults == {"depth": "no depth: nothing has arrived on depth"}
    assert (robot.diagnostics()["geometry"].level, robot.diagnostics()["tf"].level) == (WARN, OK)


def test_late_depth_gives_its_offset_and_is_not_waited_for_again():
    robot = Robot()
    for number in (7, 8, 9):
        messages = seen(STILL, number) | {"depth": seen(STILL, number - 6)["depth"]}
        robot.receive(without("image")(messages))
        assert number == 7 or robot.is_ready(messages)
        assert ids(robot.send({"image": messages["image"]})) == [1]
    assert "the nearest on depth is -0.400 s" in robot.faults["depth"]


def test_depth_at_a_third_of_the_rate_costs_no_frame():
    robot = Robot()
    for number in range(1, 9):
        tracks = robot.send(without(*["depth"] * (number % 3 != 1))(seen(STILL, number)))
        np.testing.assert_allclose(position(tracks), CENTRE, atol=0.25)
    assert robot.value("dropped") == "0"


def test_16uc1_and_32fc1_give_the_same_centres():
    messages, millimetres = seen(STILL, 1), np.rint(1000 * STILL.frame(1).depth).astype(np.uint16)
    whole = messages | {"depth": image_message(millimetres, "16UC1", START, CAMERA_FRAME)}
    np.testing.assert_allclose(
        position(Robot().send(whole)), position(Robot().send(messages)), atol=0.005
    )


@pytest.mark.parametrize("side", ["left", "right", "top", "bottom"])
def test_depth_with_its_own_frame_and_k_is_right_at_each_border(side):
    y, pitch = {"left": (2.8, 0), "right": (-2.8, 0), "top": (0, -0.34), "bottom": (0, 0.2)}[side]
    colour, wide = ToyScene([Board(5, y)]), ToyScene([Board(5, y)], size=(424, 240))
    offset = Pose(Rotation.from_euler("y", 0.05).as_matrix(), np.array([0.3, -0.1, 0]))
    pose = colour.pose(0) @ Pose(Rotation.from_euler("x", pitch).as_matrix())
    colour.pose, wide.pose, wide.camera = (
        lambda _: pose,
        lambda _: pose @ offset,
        Camera((0.45, 0.8)),
    )
    own = {
        "/tf_static": tf_message(make, CAMERA_FRAME, "depth_optical", NO_TIME, offset),
        "depth/camera_info": inputs.info_message(make, wide.camera, wide.size, header(1)),
        "depth": image_message(wide.frame(1).depth, "32FC1", START, "depth_optical"),
    }
    box = colour.boxes(1)[0][0]
    assert (np.abs(box[:2] - 0.5) + box[2:] / 2).max() > 0.48
    aligned, registered = (position(Robot().send(seen(colour, 1) | more)) for more in ({}, own))
    np.testing.assert_allclose(registered, aligned, atol=0.25)


@pytest.mark.parametrize(
    "value", [0, np.nan, np.inf, 15, 2.5], ids=["hole", "NaN", "inf", "background", "occluder"]
)
def test_what_is_at_the_boxs_centre_does_not_mislead(value):
    depth, (x, y) = STILL.frame(1).depth, (STILL.boxes(1)[0][0][:2] * STILL.size).astype(int)
    depth[y - 25 : y + 25, x - 14 : x + 14] = value
    np.testing.assert_allclose(
        position(Robot().send(seen(STILL, 1, depth=depth))), CENTRE, atol=0.3
    )


def test_without_any_valid_depth_the_2d_track_stays():
    (track,) = Robot().send(seen(STILL, 1, depth=np.full((48, 64), np.nan)))
    assert (track.id, track.has_position) == (1, False)


def test_p_is_used_when_k_is_zero():
    messages = seen(STILL, 1) | {"camera_info": info_message(640, 480, 512, k=np.zeros(9))}
    np.testing.assert_allclose(position(Robot().send(messages)), CENTRE, atol=0.25)


def test_zero_k_and_p_give_2d_tracks_and_a_warning():
    robot = Robot()
    (track,) = robot.send(seen(STILL, 1) | {"camera_info": info_message(640, 480, 0)})
    assert (track.has_position, *xyz(track.position)) == (False, 0, 0, 0)
    assert "camera_info: the camera is not calibrated" in robot.faults["camera"]


def test_short_corrupt_and_absurd_images_are_dropped_and_counted():
    robot, good = Robot(), seen(STILL, 2)["image"]
    jpeg = cv2.imencode(".jpg", STILL.frame(2).image)[1].tobytes()
    robot.play(STILL, [1])
    for image, cause in [
        (replace(good, data=good.data[:1000]), "does not fit its 1000 bytes"),
        (compressed_message(jpeg[: len(jpeg) // 2], "jpeg", 1.07), "damaged"),
        (compressed_message(b"", "jpeg", 1.08), "damaged"),
        (replace(good, width=2**31, header=header(1.09)), "over the limit"),
        (replace(good, header=header(1.05)), "0.040 s before the last one"),
    ]:
        assert robot.send({"image": image}) is None
        assert cause in robot.faults["image"]
    assert ids(robot.play(STILL, [3])[0]) == [1]
    assert robot.value("rejected") == "5"


def test_boxes_are_in_source_pixels_at_any_size_and_when_it_changes():
    robot = Robot()
    for step, size in enumerate([(640, 480), (1281, 961), (1600, 400), (333, 777)]):
        scene = ToyScene([Board(9, 1)], size=size)
        box = next(t.box for t in robot.play(scene, [step + 1])[0] if t.state == 0)
        found = [box.center.position.x, box.center.position.y, box.size_x, box.size_y]
        expected = scene.boxes(1)[0][0] * np.tile(size, 2)
        np.testing.assert_allclose(found, expected, atol=0.15 * expected[3])


def test_tf_that_is_50_ms_late_is_waited_for():
    robot, messages = Robot(), seen(STILL, 2)
    robot.play(STILL, [1])
    threading.Timer(0.05, robot.receive, [{"/tf": messages.pop("/tf")}]).start()
    assert robot.send(messages)[0].has_velocity
    assert robot.last("~/tracks").header.frame_id == "odom"


def test_tf_that_never_comes_is_named_and_not_waited_for_until_it_appears():
    robot = Robot()
    robot.play(STILL, [1], without("/tf"))
    assert robot.last("~/tracks").header.frame_id == CAMERA_FRAME
    assert "no link from odom to camera_optical" in robot.faults["pose"]
    messages = seen(STILL, 2)
    robot.receive(without("/tf", "image")(messages))
    assert robot.is_ready(messages)
    robot.receive({"/tf": seen(STILL, 1)["/tf"]})
    assert not robot.is_ready(messages)


def test_tf_that_stops_is_waited_for_once():
    robot, waits = Robot(), []
    robot.play(STILL, [1])
    for number in (2, 3, 4):
        messages = without("/tf")(seen(STILL, number))
        robot.receive(without("image")(messages))
        waits.append(not robot.is_ready(messages))
        assert ids(robot.send({"image": messages["image"]})) == [1]
    assert waits == [True, False, False]


def test_without_camera_info_tracks_are_2d_and_nothing_is_waited_for():
    robot = Robot()
    assert not robot.play(STILL, [1], without("camera_info"))[0][0].has_position
    messages = seen(STILL, 2)
    robot.receive({"proposals": messages["proposals"]})
    assert robot.is_ready(messages)


def test_a_camera_info_sent_once_holds():
    robot = Robot()
    robot.play(STILL, [1])
    last = robot.play(STILL, [2, 40], without("camera_info"))[-1]
    np.testing.assert_allclose(position(last), CENTRE, atol=0.25)


def test_tracks_expire_on_a_timer_when_the_camera_stalls():
    robot = Robot(camera_timeout=0.1)
    robot.play(STILL, [1, 2])
    robot.pipeline.run_once(0.15)
    assert robot.diagnostics()["camera"].level == ERROR
    assert robot.last("~/tracks").tracks, "ROS's clock stands still, as in a paused simulation"
    robot.clock += 0.2
    for _ in range(2):
        robot.pipeline.run_once(0)
    assert [len(array.tracks) for array in robot.heard["~/tracks"]] == [1, 1, 0]
    assert {marker.action for marker in robot.last("~/markers").markers} == {DELETE}
    assert robot.last("~/obstacles").width == 0
    assert ids(robot.play(STILL, [6])[0]) == [1]
    assert robot.diagnostics()["camera"].level == OK


def test_100_hz_tf_during_slow_inference_is_all_kept(monkeypatch):
    robot = Robot()
    robot.play(STILL, [1])
    times, update = START + np.arange(1, 200) / 100, robot.pipeline.tracker.update

    def broadcast():
        for time in times:
            robot.receive(
                {"/tf": tf_message(make, "odom", CAMERA_FRAME, header(time).stamp, STILL.pose(0))}
            )

    def slow_update(*frame):
        (sender := threading.Thread(target=broadcast)).start()
        sender.join(20)
        assert not sender.is_alive(), "inference holds up the callbacks"
        return update(*frame)

    monkeypatch.setattr(robot.pipeline.tracker, "update", slow_update)
    robot.play(STILL, [2])
    robot.play(STILL, [12], without("/tf"))
    assert robot.value("frames_without_pose") == "0"


def test_a_still_object_stays_put_while_the_robot_turns_at_1_rad_s():
    scene = ToyScene([Board(5, 0)], lambda time: time - 0.5, rate=20)
    tracks = [each[0] for each in Robot().play(scene, range(1, 21))[4:]]
    assert np.ptp([xyz(track.position) for track in tracks], axis=0).max() < 0.15
    assert np.linalg.norm(xyz(tracks[-1].velocity)) < 0.15


@pytest.mark.parametrize("frame", ["map", "odom"])
def test_a_jump_is_reported_and_harms_no_identity_or_velocity(frame):
    shift, scene = Pose(Rotation.from_euler("z", 2).as_matrix(), np.array([7.0, -3, 0])), patrol()
    calm, jolted = Robot(world_frame="map"), Robot(world_frame="map")
    for number in range(1, 13):
        for robot in (calm, jolted):
            messages, moved = (
                seen(scene, number),
                shift if robot is jolted and number > 8 else Pose(),
            )
            stamp, pose = messages["image"].header.stamp, scene.frame(number).pose
            upper, lower = (moved, pose) if frame == "map" else (Pose(), moved @ pose)
            robot.receive({"/tf": tf_message(make, "map", "odom", stamp, upper)})
            robot.send(messages | {"/tf": tf_message(make, "odom", CAMERA_FRAME, stamp, lower)})
    expected, found = (robot.last("~/tracks").tracks for robot in (calm, jolted))
    assert ids(found) == ids(expected) == [1, 2, 3]
    for before, after in zip(expected, found, strict=True):
        np.testing.assert_allclose(
            xyz(after.position), shift.apply(xyz(before.position)), atol=0.05
        )
        np.testing.assert_allclose(
            xyz(after.velocity), shift.rotation @ xyz(before.velocity), atol=0.1
        )
    assert jolted.faults["jump"].startswith(f"{frame} jumped by")
    assert (calm.value("jumps"), jolted.value("jumps")) == ("0", "1")


def test_a_looping_bag_keeps_static_tf_and_tracks_like_the_first_pass():
    robot, scene = Robot(), patrol(rate=2)
    robot.receive({"/tf_static": links(transform_message("base", CAMERA_FRAME, 0))})

    def through_base(messages):
        messages["/tf"].transforms[0].child_frame_id = "base"
        return messages

    first, second = (sum(robot.play(scene, range(1, 5), through_base), []) for _ in range(2))
    assert [track.id - 3 for track in second] == [track.id for track in first] == [1, 2, 3] * 4
    np.testing.assert_allclose(*([xyz(t.position) for t in tracks] for tracks in (first, second)))
    assert (robot.value("frames_without_pose"), robot.inbox.number) == ("0", 4)


def test_simulated_images_with_wall_clock_tf_give_the_offset():
    robot, wall = Robot(), links(transform_message("odom", CAMERA_FRAME, 1.8e9 + START))
    assert ids(robot.send(seen(STILL, 1) | {"/tf": wall})) == [1]
    assert (
        "1800000000.000 s after the image's stamp: set use_sim_time"
        in robot.diagnostics()["tf"].message
    )
    assert float(robot.value("tf_offset_s")) == 1.8e9


def test_when_input_is_faster_than_the_model_the_newest_wins_and_drops_are_counted():
    robot = Robot()
    robot.play(STILL, [1])
    for number in range(2, 50):
        found = STILL.detections(1)._replace(time=number / 100)
        robot.receive(seen(STILL, 2, time=found.time, detections=found))
    robot.pipeline.run_once(5)
    assert seconds_of(robot.last("~/tracks")) == pytest.approx(START + 0.49)
    assert [robot.value(key) for key in ("received", "dropped", "tracked")] == ["49", "47", "2"]


@pytest.mark.parametrize(("replaced", "identity"), [(False, 1), (True, 2)])
def test_after_looking_away_for_5_s_only_the_same_object_keeps_its_identity(replaced, identity):
    boards = [
        Board(5, 1, present=(0, 3 if replaced else 9)),
        Board(5, 1, present=(3 if replaced else 9, 9)),
    ]
    scene = ToyScene(
        boards, lambda time: np.interp(time, [1, 1.6, 5.8, 6.4], [0, 1.6, 1.6, 0]), rate=5
    )
    played = Robot().play(scene, range(1, 36))
    assert (ids(played[4]), ids(played[20]), ids(played[-1])) == ([1], [], [identity])


def test_a_long_empty_stretch_gives_empty_arrays_and_expires_the_tracks():
    robot, scene = Robot(), ToyScene([Board(5, 1, present=(0, 1.5))], rate=1)
    played = robot.play(scene, range(1, 11))
    assert [len(tracks) for tracks in (played[1], played[-1])] == [1, 0]
    for topic in ("~/detections", "~/detections_3d"):
        assert [len(array.detections) for array in robot.heard[topic]] == [1, 1] + [0] * 8


def test_at_1_hz_markers_outlast_the_gap_and_an_ended_tracks_are_deleted_once():
    robot = Robot(exit_frames=2)
    robot.play(ToyScene([Board(5, 1, present=(0, 2.5))], rate=1), range(1, 8))
    markers = [marker for array in robot.heard["~/markers"] for marker in array.markers]
    assert all(marker.lifetime.sec > 1 for marker in markers if marker.action != DELETE)
    assert [m.action for m in markers if m.ns == "box"] == [0, 0, 0, 0, DELETE]
    deleted = [(m.ns, m.id) for m in markers if m.action == DELETE]
    assert sorted(deleted) == sorted({(m.ns, m.id) for m in markers})


def test_overlapping_two_frames_changes_no_track_and_outlives_a_bad_image():
    plain, overlapped = Robot(), Robot(overlapped=True)
    for number in range(1, 7):
        messages = seen(STILL, number)
        if number == 3:
            messages["image"].encoding = "unknown"
        expected, actual = (robot.send(messages) for robot in (plain, overlapped))
        assert (actual is None) == (number == 3)
        if actual:
            np.testing.assert_array_equal(position(actual), position(expected))
    assert overlapped.value("rejected") == "1"


def test_overlapped_late_proposals_are_used_after_the_frame_is_published():
    robot = Robot(overlapped=True)
    found = {3: STILL.detections(1)}
    answers = [robot.send(seen(STILL, n, detections=found.get(n))) for n in (1, 2, 3, 4)]
    assert [ids(tracks) for tracks in answers] == [[], [], [], [1]]
    assert robot.value("detector_runs") == "1"
