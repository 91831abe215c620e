"""Faulty inputs under which a position would not be true: it is right, or withheld and named."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import header, image_message, info_message, make, tracker_for, xyz
from recordings import write_bag
from robot import Robot as AnyRobot
from robot import seen
from scipy.spatial.transform import Rotation

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.input_checks import InputChecks
from planet_tracker_ros.messages.inputs import CAMERA_FRAME, START, messages_of, tf_message
from planet_tracker_ros.node.diagnostics import ERROR, OK, WARN
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.settings import Settings

SIZE = (320, 240)
STILL = ToyScene([Board(5, 1, name="person")], size=SIZE, rate=10)
CENTRE = STILL.boards[0].centre(0)
UNMARKED = ("~/target", "/tf")


def Robot(**settings):
    return AnyRobot(**{"tracker_megapixels": SIZE[0] * SIZE[1] / 1e6} | settings)


def position(tracks):
    [track] = tracks
    assert track.has_position
    return xyz(track.position)


def placed(tracks):
    assert [track.state for track in tracks] == [0], "the 2D track stays"
    return tracks[0].has_position


def walking(start, speed, seconds):
    """The messages of a person who walks away for that long, and then stands."""

    def messages(number):
        time = STILL.time_of(number)
        scene = ToyScene([Board(start + speed * min(time, seconds), 0)], size=SIZE, rate=10)
        return seen(scene, number)

    return messages


def link(parent, child, time, pose):
    return tf_message(make, parent, child, header(time).stamp, pose)


def test_a_position_is_withdrawn_from_every_output_half_a_second_after_its_depth():
    robot, person = Robot(), walking(4, 1, 1)
    holes = np.zeros((24, 32), "<f4")
    for number in range(1, 21):
        messages = person(number)
        if number > 11:
            messages["depth"] = image_message(holes, "32FC1", 0.9 + number / 10, CAMERA_FRAME)
        counts = [len(robot.heard[topic]) for topic in UNMARKED]
        tracks = robot.send(messages)
        if number == 5:
            robot.pipeline.select(1, "")
        if 5 < number != 16:
            published = [len(robot.heard[t]) > n for t, n in zip(UNMARKED, counts, strict=True)]
            published += [bool(robot.last("~/detections_3d").detections)]
            published += [bool(robot.last("~/obstacles").width), placed(tracks)]
            assert published == [number < 16] * 5
    assert position(robot.send(person(21)))[0] == pytest.approx(5, abs=0.3)


def test_a_person_who_walks_beyond_max_range_has_no_position():
    robot, person = Robot(max_range=10), walking(9, 1.5, 1.3)
    played = [robot.send(person(number)) for number in range(1, 17)]
    assert max(track.position.x for [track] in played) < 10
    assert placed(played[2]) and not any(map(placed, played[-5:]))


@pytest.mark.parametrize("outage", ["silent", "invalid"])
def test_auto_moves_to_the_lidar_when_depth_stops_and_back(outage):
    robot, frame, sources = Robot(), STILL.frame(1), []
    cloud = (ray_grid(frame.camera, SIZE) * frame.depth)[:, ::2, ::2].reshape(3, -1).T
    gone = None if outage == "silent" else np.zeros_like(frame.depth)
    for number in range(1, 11):
        depth = gone if 3 <= number <= 8 else frame.depth
        tracks = robot.send(seen(STILL, number, cloud=cloud, depth=depth))
        np.testing.assert_allclose(position(tracks), CENTRE, atol=0.3)
        sources.append(robot.value("geometry_source"))
    assert sources == ["depth"] * 2 + ["cloud"] * 6 + ["depth"] * 2


def test_the_ground_gives_no_position_where_the_feet_are_out_of_the_picture():
    near, far = (ToyScene([Board(x, 0)], size=SIZE) for x in (1.2, 4))
    assert not placed(Robot(geometry="ground").play(near, [1, 2])[-1])
    assert position(Robot(geometry="ground").play(far, [1])[0])[0] == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("silent", ["tf", "all"])
def test_odometry_that_restarts_after_a_silence_gives_no_false_speed(silent):
    robot, before = Robot(), Pose(translation=np.array([8.0, 2, 0]))
    for number in range(1, 21):
        messages = seen(STILL, number, pose=(before if number < 6 else Pose()) @ STILL.pose(0))
        if not 6 <= number <= 15:
            tracks = robot.send(messages)
        elif silent == "tf":
            robot.send(messages | {"/tf": None})
        if number > 15:
            np.testing.assert_allclose(position(tracks), CENTRE, atol=0.3)
            assert np.linalg.norm(xyz(tracks[0].velocity)) < 0.3
    assert tracks[0].id == 1 and "jumped by 8.25 m" in robot.faults["jump"]


def test_tf_is_not_interpolated_across_a_jump():
    robot, scene = Robot(), ToyScene(STILL.boards, size=SIZE, rate=30)
    shift = Pose(Rotation.from_euler("z", 1).as_matrix(), np.array([8.0, 2, 0]))
    for time in np.arange(0.89, 1.7, 0.1):
        pose = (shift if time < 1.25 else Pose()) @ scene.pose(0)
        robot.receive({"/tf": link("odom", CAMERA_FRAME, time, pose)})
    for number in range(1, 14):
        tracks = robot.send(seen(scene, number) | {"/tf": None})
        expected = shift.apply(CENTRE) if START + scene.time_of(number) < 1.29 else CENTRE
        np.testing.assert_allclose(position(tracks), expected, atol=0.3)
        assert np.linalg.norm(xyz(tracks[0].velocity)) < 0.3
    assert robot.value("jumps") == "1"


def test_tf_is_not_interpolated_across_a_gap_in_which_the_robot_moved():
    robot = Robot()
    for time, x in [(0.8, 0), (0.9, 0), (1.9, 3)]:
        pose = Pose(translation=np.array([x, 0.0, 0])) @ STILL.pose(0)
        robot.receive({"/tf": link("odom", CAMERA_FRAME, time, pose)})
    robot.send(seen(STILL, 5) | {"/tf": None})
    assert robot.last("~/tracks").header.frame_id == CAMERA_FRAME
    assert "has a gap of 1.000 s" in robot.faults["pose"]


def test_the_tf_status_warns_when_the_localizer_dies():
    robot, levels = Robot(world_frame="map"), []
    robot.receive({"/tf": link("map", "odom", START, Pose())})
    for number in (1, 21, 41):
        robot.play(STILL, [number])
        levels.append(robot.diagnostics()["tf"].level)
    assert levels == [OK, OK, WARN]
    assert "map to odom is 4 s old" in robot.diagnostics()["tf"].message


def rolled(frame, turns):
    """As the same camera sees it when it is rolled clockwise."""
    roll = Pose(Rotation.from_euler("z", turns * np.pi / 2).as_matrix())
    image, depth = (np.rot90(part, turns).copy() for part in (frame.image, frame.depth))
    camera = Camera(frame.camera.focal[:: -1 if turns % 2 else 1])
    return replace(frame, image=image, depth=depth, camera=camera, pose=frame.pose @ roll)


@pytest.mark.parametrize(("turns", "geometry"), [(1, "ground"), (2, "depth"), (3, "depth")])
def test_a_rolled_camera_is_tracked_upright_with_boxes_in_source_pixels(turns, geometry):
    frame, found = rolled(STILL.frame(1), turns), STILL.detections(1)
    rows, columns = np.nonzero(frame.depth == 5)
    low, high = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
    found = found._replace(
        boxes=np.append((low + high) / 2, high - low)[None] / np.tile(frame.size, 2)
    )
    tracks = Robot(geometry=geometry).send(messages_of(make, replace(frame, detections=found)))
    np.testing.assert_allclose(
        position(tracks), position(Robot(geometry=geometry).play(STILL, [1])[0]), atol=0.15
    )
    box = tracks[0].box
    actual = [box.center.position.x, box.center.position.y, box.size_x, box.size_y]
    np.testing.assert_allclose(actual, np.append((low + high) / 2, high - low), atol=5)


def test_a_detector_gets_a_rolled_cameras_image_upright():
    class Looking(ToyScene):
        reads_image = True

        def propose(self, frame):
            np.testing.assert_array_equal(frame.image, STILL.frame(1).image)
            return super().propose(frame)

    [track] = tracker_for(Looking(STILL.boards, size=SIZE)).update(rolled(STILL.frame(1), 1)).tracks
    np.testing.assert_allclose(track.place.position, CENTRE, atol=0.3)
    assert track.box[2] > 2 * track.box[3]


def test_a_world_whose_z_is_not_up_turns_no_image():
    tracker = tracker_for(STILL)
    for angle in (0, 0.7, 1.4):
        pose = Pose(Rotation.from_euler("y", angle).as_matrix())
        assert tracker.look(replace(STILL.frame(1), pose=pose)).view.turns == 0


def in_body_frame(messages, name="camera_link", posed=True, pose=None):
    messages["image"].header.frame_id = name  # the depth shares this header
    body = (pose or STILL.pose(0)) @ LEVEL_CAMERA.inverse()
    return messages | {"/tf": link("odom", name, START, body) if posed else None}


@pytest.mark.parametrize("name", ["camera_link", "camera"])
def test_an_x_forward_frame_is_corrected_where_tf_shows_it(name):
    robot = Robot()
    np.testing.assert_allclose(
        position(robot.send(in_body_frame(seen(STILL, 1), name))), CENTRE, atol=0.3
    )
    assert not robot.faults


def test_an_x_forward_frame_is_known_by_the_optical_frame_on_it():
    robot = Robot()
    robot.receive({"/tf_static": link("camera_link", "camera_optical_frame", 0, LEVEL_CAMERA)})
    relative = position(robot.send(in_body_frame(seen(STILL, 1), posed=False)))
    np.testing.assert_allclose(relative, CENTRE - STILL.pose(0).translation, atol=0.3)


def test_axes_that_tf_does_not_show_withhold_positions_until_they_are_set():
    unsure, told = Robot(), Robot(camera_axes="x_forward")
    assert not placed(unsure.send(in_body_frame(seen(STILL, 1), posed=False)))
    assert "set camera_axes" in unsure.faults["axes"]
    relative = position(told.send(in_body_frame(seen(STILL, 1), posed=False)))
    np.testing.assert_allclose(relative, CENTRE - STILL.pose(0).translation, atol=0.3)


def wide_depth(scene, distortion):
    """The scene's depth through a wide lens in a frame of its own, by OpenCV's model."""
    info = info_message(256, 256, 126, distortion_model="rational_polynomial", d=distortion)
    rays = ray_grid(Camera((0.3, 0.3)), (700, 700)).reshape(3, -1).T.astype(float)
    k, nothing = np.reshape(info.k, (3, 3)), np.zeros(3)
    x, y = np.rint(cv2.projectPoints(rays[::3], nothing, nothing, k, distortion)[0][:, 0].T).astype(
        int
    )
    wide = ToyScene(scene.boards, size=(700, 700))
    wide.camera, depth = Camera((0.3, 0.3)), np.zeros((256, 256), "<f4")
    depth[y.clip(0, 255), x.clip(0, 255)] = wide.frame(1).depth.ravel()[::3]
    return {
        "/tf_static": link(CAMERA_FRAME, "depth_optical", 0, Pose()),
        "depth/camera_info": info,
        "depth": image_message(depth, "32FC1", START, "depth_optical"),
    }


def test_unrectified_depth_has_its_distortion_applied():
    scene = ToyScene([Board(4, 3.2)], size=SIZE)
    scene.camera = Camera((0.47, 0.47 * 4 / 3))
    depth = wide_depth(scene, np.array([4.7, 3.2, 0, 0, 0.17, 5.05, 4.8, 0.89]))
    np.testing.assert_allclose(
        position(Robot().send(seen(scene, 1) | depth)), [4, 3.2, 0.85], atol=0.3
    )


def test_depth_in_another_frame_without_a_calibration_gives_no_position():
    robot, depth = Robot(), image_message(STILL.frame(1).depth, "32FC1", START, "depth_optical")
    assert not placed(robot.send(seen(STILL, 1) | {"depth": depth}))
    assert "nothing has come on depth/camera_info" in robot.faults["depth"]


@pytest.mark.parametrize(("has_own_frame", "y"), [(False, 0.5), (True, 1)])
def test_a_right_stereo_image_is_moved_by_ps_offset_unless_tf_has_it_already(has_own_frame, y):
    robot, info = Robot(), info_message(*SIZE, 256)
    info.p[3] = -256 * 0.5
    if has_own_frame:
        first = Pose(translation=np.array([-0.5, 0, 0]))
        robot.receive({"/tf_static": link(CAMERA_FRAME, "first_optical", 0, first)})
    assert position(robot.send(seen(STILL, 1) | {"camera_info": info}))[1] == pytest.approx(
        y, abs=0.1
    )


@pytest.mark.parametrize(
    ("k", "cause"),
    [
        ([128, 0, 80, 0, 128, 60, 0, 0, 1], "is for about 161x121 pixels"),
        ([256, 0, 0, 0, 256, 0, 160, 120, 1], "is transposed"),
    ],
)
def test_a_k_that_is_not_this_images_gives_no_position_and_the_cause(k, cause):
    robot, info = Robot(), info_message(*SIZE, 256, k=np.array(k, float))
    assert not placed(robot.send(seen(STILL, 1) | {"camera_info": info}))
    assert cause in robot.faults["camera"]


def test_a_cropped_camera_still_works():
    info = info_message(640, 480, 256)
    info.roi = make(
        "sensor_msgs/RegionOfInterest", x_offset=160, y_offset=120, width=320, height=240
    )
    np.testing.assert_allclose(
        position(Robot().send(seen(STILL, 1) | {"camera_info": info})), CENTRE, atol=0.3
    )


@pytest.mark.parametrize(
    ("units", "kind", "cause"),
    [
        (1000, "<f4", "beyond max_range"),
        (4000, "<u2", "people come out"),
        (1, "<u2", "under 0.05 m"),
        (100, "<u2", "people come out 0."),
    ],
)
def test_depth_in_other_units_is_named_and_depth_scale_mends_it(units, kind, cause):
    values = (units * STILL.frame(1).depth).astype(kind)
    depth = image_message(values, "32FC1" if kind == "<f4" else "16UC1", START, CAMERA_FRAME)
    wrong, right = Robot(), Robot(depth_scale=1 / units)
    assert not placed(wrong.send(seen(STILL, 1) | {"depth": depth}))
    assert cause in wrong.faults["depth"] and "depth_scale" in wrong.faults["depth"]
    np.testing.assert_allclose(
        position(right.send(seen(STILL, 1) | {"depth": depth})), CENTRE, atol=0.4
    )


@pytest.mark.parametrize(("factor", "cones"), [(4, [False, False]), (1, [True, True])])
def test_giants_withhold_every_position_and_a_billboard_among_people_only_its_own(factor, cones):
    boards = [Board(5, 2, name="person"), Board(5, 0, name="cone"), Board(5, -2, name="person")]
    robot, scene = Robot(), ToyScene(boards, size=SIZE)
    depth = scene.frame(1).depth * 4
    depth[:, 110:] *= factor / 4
    played = [robot.send(seen(scene, number, depth=depth)) for number in (1, 2)]
    assert [t.has_position for tracks in played for t in tracks if t.class_name == "cone"] == cones
    assert not min(played[-1], key=lambda track: track.box.center.position.x).has_position
    assert ("depth" in robot.faults) == (factor == 4)


def test_a_ground_above_the_camera_is_named():
    robot = Robot(geometry="ground", ground_height=2)
    assert not placed(robot.play(STILL, [1])[0])
    assert "is not below the camera" in robot.diagnostics()["geometry"].message


@pytest.mark.parametrize("parents", [("odom", "map"), ("map", "odom")])
def test_of_two_parents_the_chain_to_odom_is_used_and_both_are_named(parents):
    robot, elsewhere = Robot(), Pose(translation=np.array([30.0, 0, 0]))
    robot.receive({"/tf_static": link("base_link", CAMERA_FRAME, 0, STILL.pose(0))})
    for time in np.arange(0.91, 1.3, 0.04):
        for parent in parents:
            pose = elsewhere if parent == "map" else Pose()
            robot.receive({"/tf": link(parent, "base_link", time, pose)})
    for number in (1, 2):
        tracks = robot.send(seen(STILL, number) | {"/tf": None})
        np.testing.assert_allclose(position(tracks), CENTRE, atol=0.3)
    assert robot.faults == {
        "transform": "base_link has several parents in TF, odom and map: using odom"
    }


def test_a_picture_that_repeats_on_a_moving_robot_is_a_stalled_camera():
    robot, scene = Robot(), ToyScene(STILL.boards, lambda time: 0.5 * time, SIZE, 10)
    robot.play(scene, [1, 2, 3])
    played = []
    for number in range(4, 12):
        frozen = {"image": scene.frame(3).image, "depth": scene.frame(3).depth}
        found = scene.detections(3)._replace(time=scene.time_of(number))
        played.append(robot.send(seen(scene, number, detections=found, **frozen)))
    for [track] in played[:4]:
        np.testing.assert_allclose(xyz(track.position), CENTRE, atol=0.35)
    assert not played[-1] and robot.diagnostics()["camera"].level == ERROR
    assert [track.id for track in robot.play(scene, [12])[0]] == [1]
    assert robot.diagnostics()["camera"].level == OK


@pytest.mark.parametrize("seed", range(3))
def test_a_noiseless_still_picture_under_a_noisy_pose_is_no_stall(seed):
    rng, checks, frame = np.random.default_rng(seed), InputChecks(), STILL.frame(1)
    for number in range(300):
        pose = Pose(translation=rng.normal(0, 0.005, 3) + 5 * (number > 100)) @ frame.pose
        assert not checks(replace(frame, time=number / 30, pose=pose), Settings()).faults


def scoring(robot, scores):
    found = (STILL.detections(n)._replace(scores=np.array([s])) for n, s in enumerate(scores, 1))
    return [robot.send(seen(STILL, n, detections=each)) for n, each in enumerate(found, 1)]


def test_a_modest_box_that_keeps_coming_back_starts_a_track_and_a_flicker_does_not():
    assert list(map(len, scoring(Robot(), [0.65] * 7))) == [0] * 5 + [1] * 2
    assert not any(scoring(Robot(), [0.65, 0.65, 0.65, 0.1] * 2))
    assert not any(scoring(Robot(entry_threshold=0.99), [0.65] * 7))


def test_a_score_is_the_detectors_recent_confidence_on_every_kind_of_frame():
    robot = Robot()
    played = scoring(robot, [0.75, 0.75]) + [robot.send(seen(STILL, 3, detections=None))]
    assert [track.score for [track] in played] == pytest.approx([0.9] * 3)


def test_a_bags_lidar_stands_in_where_its_depth_stops(tmp_path):
    frame = STILL.frame(1)
    cloud = (ray_grid(frame.camera, SIZE) * frame.depth)[:, ::8, ::8].reshape(3, -1).T
    rows = [
        (f"/{topic.lstrip('/')}", START + STILL.time_of(number), message)
        for number in range(1, 9)
        for topic, message in seen(STILL, number, cloud=cloud).items()
        if topic != "depth" or not 3 <= number <= 6
    ]
    frames = list(open_recording(write_bag(tmp_path / "bag", rows), Settings()))
    assert [each.cloud is not None for each in frames] == [False] * 2 + [True] * 4 + [False] * 2
