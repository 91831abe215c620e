"""Which of a bag's topics are read, by the command and by the launch file."""

import cv2
import numpy as np
import pytest
from helpers import compressed_message, image_message, info_message, links, make, transform_message
from recordings import write_bag, zstd_copy

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.launch_plan import plan_launch
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics, tf_for

RGB = np.full((6, 8, 3), 90, np.uint8)
LEVEL = (-0.5, 0.5, -0.5, 0.5)


def robot(name, place, depth=True):
    """Its frames have the same names as any other's. It stands at `place`, on a mount that high."""
    mount = transform_message("base", "camera", 0, (0, 0, place), LEVEL)
    yield f"{name}/tf_static", 1, links(mount)
    yield f"{name}/tf", 1, links(transform_message("odom", "base", 1, (place, 0, 0)))
    image = image_message(RGB, "rgb8")
    yield f"{name}/eye/camera_info", 1, info_message(8, 6, 8, header=image.header)
    if depth:
        yield f"{name}/depth/image", 1, image_message(np.full((6, 8), place, "f4"), "32FC1")
    yield f"{name}/eye/image", 1, image


def frame_of(path, **topics):
    (frame,) = open_recording(path, Settings(), Reading(topics=Topics(**topics)))
    return frame


def remappings(**arguments):
    return dict(
        plan_launch({k: str(v) for k, v in arguments.items()}, "/planet_tracker").remappings
    )


@pytest.mark.parametrize("other", ["/robot_ab", "/fleet/b", ""])
def test_of_two_robots_the_tf_and_the_depth_of_the_cameras_namespace_are_used(tmp_path, other):
    bag = write_bag(tmp_path / "bag", [*robot("/robot_a", 1), *robot(other, 7)])
    frame = frame_of(bag, image=f"{other}/eye/image")
    assert (*frame.pose.translation, frame.depth[0, 0]) == (7, 0, 7, 7)
    frame = frame_of(bag, image="/robot_a/eye/image")
    assert (*frame.pose.translation, frame.depth[0, 0]) == (1, 0, 1, 1)
    found = remappings(bag=bag, image="/robot_a/eye/image")
    assert (found["/tf"], found["/tf_static"]) == ("/robot_a/tf", "/robot_a/tf_static")


def test_another_robots_depth_is_not_taken_for_want_of_our_own(tmp_path):
    others = [row for row in robot("/b", 7) if row[0] != "/b/eye/image"]
    bag = write_bag(tmp_path / "bag", [*others, *robot("/a", 1, depth=False)])
    assert frame_of(bag).depth is None
    assert "depth" not in remappings(bag=bag)


def test_tf_topic_and_the_launch_argument_choose_where_no_namespace_does(tmp_path, capsys):
    rows = [row for row in (*robot("/a", 1), *robot("/b", 7)) if "/tf" in row[0]]
    bag = write_bag(tmp_path / "bag", rows + [row for row in robot("", 3) if "/tf" not in row[0]])
    with pytest.raises(TrackerError, match="give --tf-topic: /a/tf, /b/tf"):
        frame_of(bag)
    with pytest.raises(TrackerError, match="give tf:=: /a/tf, /b/tf"):
        remappings(bag=bag)
    assert tuple(frame_of(bag, tf="/b/tf").pose.translation) == (7, 0, 7)
    assert remappings(bag=bag, tf="/b/tf")["/tf_static"] == "/b/tf_static"
    assert main(["track", str(bag), "--out", str(tmp_path / "out"), "--tf-topic", "/c/tf"])
    assert "no tf topic /c/tf; it has /a/tf, /b/tf" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("topics", "expected"),
    [
        ("/tf /tf_old /tf_static /vicon/tf", ("/tf", "/tf_static")),
        ("/a/tf /b/tf /tf_static", ("/a/tf", "/tf_static")),
        ("/tf /a/tf_static", ("/tf", "/a/tf_static")),
        ("/a/tf_static /b/tf /b/tf_static", ("/a/tf", "/a/tf_static")),
        ("/base/tf /tf_static", ("/base/tf", "/tf_static")),
        ("", ("", "")),
    ],
)
def test_the_moving_and_the_static_tf_are_the_nearest_to_the_camera(topics, expected):
    assert tf_for("/a/eye/image", topics.split(), "") == expected


@pytest.mark.parametrize("first", range(3))
def test_a_recording_of_every_transport_is_one_camera(tmp_path, first):
    image, millimetres = image_message(RGB, "rgb8"), np.full((6, 8), 2000, np.uint16)
    depth = image_message(millimetres, "16UC1")
    jpeg, png = cv2.imencode(".jpg", RGB)[1], cv2.imencode(".png", millimetres)[1]
    images = {
        "": image,
        "/zstd": zstd_copy(make, image),
        "/compressed": compressed_message(jpeg, "rgb8; jpeg compressed bgr8"),
        "/ffmpeg": make("ffmpeg_image_transport_msgs/FFMPEGPacket", encoding="libx264"),
    }
    depths = {
        "": depth,
        "/zstd": zstd_copy(make, depth),
        "/compressedDepth": compressed_message(bytes(12) + bytes(png), "16UC1; compressedDepth"),
        "/compressed": compressed_message(b"", ""),
    }
    rows = [("/eye/camera_info", 1, info_message(8, 6, 8, header=image.header))]
    for base, copies in (("/depth/image", depths), ("/eye/image", images)):
        rows += [(base + suffix, 1, copies[suffix]) for suffix in list(copies)[first:]]
    bag = write_bag(
        tmp_path / "bag", [*rows, ("/tracker/debug_image/compressed", 1, images["/compressed"])]
    )
    frame, found = frame_of(bag), remappings(bag=bag)
    assert (frame.image[0, 0, 0], frame.depth[0, 0]) == (90, 2)
    assert found["image"] == "/eye/image" + list(images)[first]
    assert found["depth"] == "/depth/image" + list(depths)[first]
    assert found["camera_info"] == "/eye/camera_info"
    assert frame_of(bag, image="/eye/image/compressed").depth[0, 0] == 2


def test_a_thermal_cameras_16uc1_is_no_depth(tmp_path):
    thermal = ("/thermal/image_raw", 1, image_message(np.full((3, 4), 7700, np.uint16), "16UC1"))
    assert frame_of(write_bag(tmp_path / "alone", [thermal])).size == (4, 3)
    both = write_bag(tmp_path / "both", [thermal, *robot("", 1, depth=False)])
    assert frame_of(both, image="/eye/image").depth is None
