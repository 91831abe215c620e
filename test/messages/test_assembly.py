import numpy as np
import pytest
from helpers import Message, header, image_message, info_message, transform_message

from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.settings import Settings


def image(time):
    return image_message(np.zeros((6, 8, 3), np.uint8), "rgb8", time)


def move(assembler, time, x, parent="odom", child="camera"):
    assembler.add_transforms(
        Message(transforms=[transform_message(parent, child, time, (x, 0, 0))])
    )


def started(warnings, **settings):
    assembler = Assembler(Settings(**settings), "/image", warnings.__setitem__)
    assembler.assemble(image(0.5), 1)
    assembler.add_camera_info(info_message(8, 6, 8))
    return assembler


def test_a_frame_waits_for_late_tf_and_takes_the_pose_at_its_stamp():
    assembler = started({}, camera_time_offset=0.01)
    move(assembler, 1.0, 0)
    assert not assembler.is_ready(image(1.04))
    move(assembler, 1.1, 1)
    assert assembler.is_ready(image(1.04))
    assert assembler.assemble(image(1.04), 2).pose.translation[0] == pytest.approx(0.5)


def test_absent_tf_is_named_and_not_waited_for():
    warnings = {}
    assembler = started(warnings)
    assert assembler.is_ready(image(1))
    assert assembler.assemble(image(1), 2).pose is None
    assert "no link from odom to camera" in warnings["pose"]


def test_the_nearest_depth_is_taken_unless_it_is_stale():
    warnings = {}
    assembler = started(warnings)
    for time in (1.0, 1.1):
        assembler.add_depth(image_message(np.full((3, 4), time, np.float32), "32FC1", time))
    assert assembler.assemble(image(1.09), 2).depth[0, 0] == pytest.approx(1.1)
    assert assembler.assemble(image(1.4), 3).depth is None
    assert "-0.300 s" in warnings["depth"]


def cloud(points, time):
    """Organised in two padded rows, with an intensity before x, y and z."""
    fields = [Message(name=name, offset=4 * index, datatype=7) for index, name in enumerate("ixyz")]
    rows = np.pad(np.float32(points), ((0, 0), (1, 2))).tobytes()
    layout = {"height": 2, "width": 1, "point_step": 16, "row_step": 24, "is_bigendian": False}
    return Message(header=header(time, "lidar"), fields=fields, data=rows, **layout)


def test_a_cloud_is_carried_to_the_images_moment():
    assembler = started({})
    assembler.add_transforms(
        Message(transforms=[transform_message("camera", "lidar", 0, (0, -1, 0))]), True
    )
    move(assembler, 1.0, 0)
    move(assembler, 1.1, 1)
    assembler.add_cloud(cloud([[2, 0, 9], [np.nan, 0, 0]], 1.0))
    np.testing.assert_allclose(assembler.assemble(image(1.05), 2).cloud, [[1.5, -1, 9]])


def test_a_short_cloud_is_named_and_the_frame_goes_on():
    warnings, short = {}, cloud(np.ones((2, 3)), 1.0)
    assembler = started(warnings)
    move(assembler, 1.0, 0, "camera", "lidar")
    short.data = short.data[:30]
    assembler.add_cloud(short)
    assert assembler.assemble(image(1.0), 2).cloud is None
    assert "does not fit its 30 bytes" in warnings["cloud"]


def test_state_stays_in_odom_and_output_goes_to_the_world_frame():
    assembler = started({}, world_frame="map")
    move(assembler, 0.7, 100, "map", "odom")
    move(assembler, 1.0, 2)
    frame = assembler.assemble(image(1.0), 2)
    assert (frame.pose.translation[0], frame.world_from_odom.translation[0]) == (2, 100)


def test_a_fixed_camera_can_be_its_own_world():
    frame = started({}, world_frame="camera").assemble(image(1), 2)
    np.testing.assert_array_equal(frame.pose.rotation, np.eye(3))
