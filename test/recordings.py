"""Writes scenes as bags and as labelled sequences."""

import gzip
import struct
from fractions import Fraction

import av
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


def video_packets(images, encoder="libx264", key_interval=8, b_frames=0, more=""):
    """Each packet's bytes with its image's index, in the order of sending."""
    codec = av.CodecContext.create(encoder, "w")
    codec.height, codec.width = images[0].shape[:2]
    codec.pix_fmt = "yuv420p"
    codec.time_base = Fraction(1, 10)
    fixed = f"keyint={key_interval}:scenecut=0:bframes={b_frames}:b-adapt=0:open-gop=0:qp=12"
    more += ":log-level=none:pools=none:frame-threads=1" * (encoder == "libx265")
    codec.options = {"preset": "ultrafast", f"{encoder[3:]}-params": fixed + more}
    packets = []
    for index, image in enumerate(images):
        frame = av.VideoFrame.from_ndarray(image, format="rgb24")
        frame.pts = index
        packets += codec.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in packets + codec.encode(None)]


def video_message(make, kind, form, header, data):
    data = np.frombuffer(data, np.uint8)
    if kind.endswith("FFMPEGPacket"):
        return make(kind, header=header, encoding=form, data=data)
    if kind.endswith("CompressedVideo"):
        return make(kind, timestamp=header.stamp, frame_id=header.frame_id, format=form, data=data)
    return make(kind, header=header, format=form, data=data)


def zstd_copy(make, image, compress=gzip.compress):
    """As image_transport's zstd plugin sends an Image."""
    name = image.encoding.encode()
    fields = (image.height, image.width, image.is_bigendian, image.step, len(name))
    data = struct.pack("<IIBII", *fields) + name + compress(bytes(image.data))
    return video_message(make, "sensor_msgs/CompressedImage", "zstd", image.header, data)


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
