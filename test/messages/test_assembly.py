import numpy as np
import pytest
from helpers import header, image_message, info_message, links, make, transform_message

from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import NODE_TOPICS


def image(time):
    return image_message(np.zeros((6, 8, 3), np.uint8), "rgb8", time)


def depth(time):
    return image_message(np.full((3, 4), time, np.float32), "32FC1", time)


def frame_at(assembler, time):
    return assembler.gather(image(time), 1)()


def move(assembler, time, x, parent="odom", child="camera"):
    assembler.add_transforms(links(transform_message(parent, child, time, (x, 0, 0))))


def started(warnings, **settings):
    assembler = Assembler(
        Settings(**{"camera_axes": "optical"} | settings), NODE_TOPICS, warnings.__setitem__
    )
    frame_at(assembler, 0.5)
    assembler.add_camera_info(info_message(8, 6, 8))
    warnings.clear()
    return assembler


def test_a_frame_takes_the_pose_at_its_stamp_plus_the_offset():
    assembler = started({}, camera_time_offset=0.01)
    move(assembler, 1.0, 0)
    assert not assembler.is_ready(image(1.04))
    move(assembler, 1.1, 1)
    assert assembler.is_ready(image(1.04))
    assert frame_at(assembler, 1.04).pose.translation[0] == pytest.approx(0.5)


def test_a_slow_camera_still_waits_for_its_tf_and_depth():
    assembler = started({})
    for time in (1.0, 2.0, 3.0):
        assert time == 1 or not assembler.is_ready(image(time))
        move(assembler, time, 0)
        assert time == 1 or not assembler.is_ready(image(time))
        assembler.depths.add(depth(time))
        assert assembler.is_ready(image(time))
        frame_at(assembler, time)


def test_depth_that_is_not_yet_due_is_not_waited_for():
    assembler = started({})
    for time in (0.8, 1.0):
        assembler.depths.add(depth(time))
    assert [assembler.is_ready(image(time)) for time in (1.03, 1.17, 1.2)] == [True, True, False]


def test_the_nearest_depth_is_taken():
    assembler = started({})
    for time in (1.0, 1.1, 1.2):
        assembler.depths.add(depth(time))
    assert frame_at(assembler, 1.09).depth[0, 0] == pytest.approx(1.1)


def test_what_has_another_shape_than_the_image_is_not_used():
    warnings = {}
    assembler = started(warnings)
    assembler.depths.add(image_message(np.ones((4, 4), np.float32), "32FC1", 1))
    assert frame_at(assembler, 1).depth is None
    assembler.add_camera_info(info_message(16, 9, 8))
    assert frame_at(assembler, 2).camera is None
    assert "has 16x9 pixels, and the image 8x6" in warnings["camera"]


def cloud(points, time):
    """Organised in two padded rows, with an intensity before x, y and z."""
    fields = [
        make("sensor_msgs/PointField", name=name, offset=4 * index, datatype=7, count=1)
        for index, name in enumerate("ixyz")
    ]
    rows = np.pad(np.float32(points), ((0, 0), (1, 2)))
    layout = {"height": 2, "width": 1, "point_step": 16, "row_step": 24}
    return make(
        "sensor_msgs/PointCloud2", header=header(time, "lidar"), fields=fields, data=rows, **layout
    )


def test_a_cloud_is_carried_to_the_images_moment():
    assembler = started({})
    assembler.add_transforms(links(transform_message("camera", "lidar", 0, (0, -1, 0))), True)
    move(assembler, 1.0, 0)
    move(assembler, 1.1, 1)
    assembler.clouds.add(cloud([[2, 0, 9], [np.nan, 0, 0]], 1.0))
    np.testing.assert_allclose(frame_at(assembler, 1.05).cloud, [[1.5, -1, 9]])


def test_a_short_cloud_is_named_and_the_frame_goes_on():
    warnings, short = {}, cloud(np.ones((2, 3)), 1.0)
    assembler = started(warnings)
    move(assembler, 1.0, 0, "camera", "lidar")
    short.data = short.data[:30]
    assembler.clouds.add(short)
    assert frame_at(assembler, 1.0).cloud is None
    assert "does not fit its 30 bytes" in warnings["cloud"]


def test_state_stays_in_odom_and_output_goes_to_the_world_frame():
    assembler = started({}, world_frame="map")
    move(assembler, 0.7, 100, "map", "odom")
    move(assembler, 1.0, 2)
    frame = frame_at(assembler, 1.0)
    assert (frame.pose.translation[0], frame.world_from_odom.translation[0]) == (2, 100)


def test_a_fixed_camera_can_be_its_own_world():
    warnings = {}
    assert frame_at(started(warnings, world_frame="camera", camera_axes="auto"), 1).pose.is_unturned
    assert "axes" not in warnings


def test_trackers_frames_stay_out_of_the_tree():
    assembler = started({})
    for child in ("track_7", "rear_track_12", "track_left"):
        move(assembler, 1, 0, child=child)
    assert list(assembler.locator.tree.links) == ["track_left"]


def test_time_passes_while_stamps_stand_still():
    warnings = {}
    assembler = started(warnings)
    times = [frame_at(assembler, time).time for time in (1, 1, 1, 2)]
    assert times == pytest.approx([1, 1 + 1 / 30, 1 + 2 / 30, 2])
    assert "stand still" in warnings["stamps"]
