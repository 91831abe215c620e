"""Writes scenes as bags and as labelled sequences."""

import numpy as np
from helpers import true_rows, write_detections
from robot import seen
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from planet_tracker_ros.bags.types import type_store
from planet_tracker_ros.messages.inputs import START


def write_bag(path, rows, storage="MCAP", compression="NONE"):
    """From each message's topic, time of recording and content."""
    writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
    writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        _write(writer, rows, type_store(), type_store().serialize_cdr)
    return path


def write_ros1_bag(path, rows, compression=None):
    store, writer = get_typestore(Stores.ROS1_NOETIC), rosbag1.Writer(path)
    store.register(
        get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
    )
    writer.chunk_threshold = 3000
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    with writer:
        _write(
            writer,
            rows,
            store,
            lambda m, kind: type_store().cdr_to_ros1(type_store().serialize_cdr(m, kind), kind),
        )
    return path


def _write(writer, rows, store, serialize):
    outlets = {}
    for topic, time, message in rows:
        kind = message.__msgtype__
        if topic not in outlets:
            outlets[topic] = writer.add_connection(topic, kind, typestore=store)
        writer.write(outlets[topic], round(time * 1e9), serialize(message, kind))


def scene_rows(scene, frames):
    for number in range(1, frames + 1):
        for topic, message in seen(scene, number).items():
            yield f"/{topic.lstrip('/')}", START + scene.time_of(number), message


def write_labels(folder, scene, frames):
    (folder / "gt").mkdir(parents=True)
    numbers = range(1, frames + 1)
    boxes = [[n, index + 1, *box, 1, 1, 1] for n in numbers for index, box in true_rows(scene, n)]
    centres = [[n, i, *scene.boards[i - 1].centre(scene.time_of(n))] for n, i, *_ in boxes]
    np.savetxt(folder / "gt" / "gt.txt", boxes, fmt="%g", delimiter=",")
    np.savetxt(folder / "gt" / "centers.csv", centres, fmt="%g", delimiter=",")
    write_detections(scene, frames, folder / "det.txt")
    return folder


def write_sequence(folder, scene, frames):
    write_bag(write_labels(folder, scene, frames) / "bag", scene_rows(scene, frames))
    return folder
