import numpy as np
import pytest
from helpers import image_message, info_message, links, transform_message
from rosbags.rosbag2 import StoragePlugin, Writer

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.replay.bag_types import type_store
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

STORE = type_store()
IMAGE, INFO = "sensor_msgs/msg/Image", "sensor_msgs/msg/CameraInfo"
TF = "tf2_msgs/msg/TFMessage"


def write_bag(path, storage, cameras=("/eye",)):
    """Five frames at 10 Hz. Depth and TF come after their image, and the third image is broken."""
    rows = []
    for index in range(5):
        time = 100 + index / 10
        image = image_message(
            np.full((6, 8, 3), index, np.uint8), "hsv8" if index == 2 else "rgb8", time
        )
        info = info_message(8, 6, 8, header=image.header, r=np.zeros(9), d=np.zeros(5))
        depth = image_message(np.full((3, 4), 1000 + index, np.uint16), "16UC1", time + 0.004)
        link = transform_message("odom", "camera", time, (index, 0, 0), (-0.5, 0.5, -0.5, 0.5))
        rows += [(f"{camera}/pixels", IMAGE, time, image) for camera in cameras]
        rows += [
            ("/eye/info", INFO, time + 0.01, info),
            ("/range/pixels", IMAGE, time + 0.02, depth),
        ]
        rows += [("/tf", TF, time + 0.05, links(link))]
    with Writer(path, version=9, storage_plugin=storage) as writer:
        kinds = {topic: kind for topic, kind, *_ in rows}
        outlets = {t: writer.add_connection(t, kind, typestore=STORE) for t, kind in kinds.items()}
        for topic, kind, time, message in rows:
            writer.write(outlets[topic], round(time * 1e9), STORE.serialize_cdr(message, kind))
    return path


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_topics_are_found_by_type_and_joined_by_stamp(tmp_path, storage):
    bag = open_recording(write_bag(tmp_path / "bag", storage), Settings())
    found = [
        (f.number, f.image[0, 0, 0], round(1000 * f.depth[0, 0]), f.pose.translation[0])
        for f in bag
    ]
    assert found == [(index + 1, index, 1000 + index, index) for index in (0, 1, 3, 4)]
    assert bag.faults.counts == {"image": 1}


def test_two_cameras_need_a_choice(tmp_path):
    path = write_bag(tmp_path / "bag", StoragePlugin.MCAP, ("/eye", "/rear"))
    with pytest.raises(TrackerError, match="--image-topic: /eye/pixels, /rear/pixels"):
        open_recording(path, Settings())
    assert len(list(open_recording(path, Settings(), topics=Topics("/rear/pixels")))) == 4


def test_a_damaged_bag_is_named(tmp_path):
    path = write_bag(tmp_path / "bag", StoragePlugin.MCAP)
    next(path.glob("*.mcap")).write_bytes(b"nonsense")
    with pytest.raises(TrackerError, match="cannot read the bag"):
        open_recording(path, Settings())
