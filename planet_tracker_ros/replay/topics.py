"""Finds a bag's camera topics by their types."""

import os
from typing import Any

from rosbags.highlevel import AnyReader

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import is_compressed
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import CLOUD_TYPE, IMAGE_TYPES, Topics

PROPOSALS_TYPE = "vision_msgs/msg/Detection2DArray"
INFO_TYPE, TF_TYPE = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"


def find_topics(reader: AnyReader, asked: Topics, settings: Settings) -> Topics:
    pictures, infos = _first_messages(reader, IMAGE_TYPES), _first_messages(reader, (INFO_TYPE,))
    depths = [topic for topic, message in pictures.items() if _is_depth(topic, message)]
    image = _choose("image", asked.image, [topic for topic in pictures if topic not in depths])
    if not image:
        raise TrackerError("the bag has no Image or CompressedImage topic from a camera")
    depth = _choose("depth", asked.depth, depths) if settings.uses("depth") else ""
    clouds, proposals = (_topics_of(reader, kind) for kind in (CLOUD_TYPE, PROPOSALS_TYPE))
    cloud = _choose("cloud", asked.cloud, clouds) if settings.uses("cloud") and not depth else ""
    boxes = _choose("proposals", asked.proposals, proposals) if settings.detector == "topic" else ""
    camera_info, depth_info = (_info_for(t, pictures.get(t), infos) for t in (image, depth))
    return Topics(image, depth, cloud, camera_info, depth_info, boxes)


def _topics_of(reader: AnyReader, kind: str) -> list[str]:
    return [
        topic for topic, info in reader.topics.items() if info.msgtype == kind and info.msgcount
    ]


def _first_messages(reader: AnyReader, types: tuple[str, ...]) -> dict[str, Any]:
    found = {}
    for connection in reader.connections:
        if connection.msgtype in types:
            for _, _, data in reader.messages([connection]):
                found[connection.topic] = reader.deserialize(data, connection.msgtype)
                break
    return found


def _is_depth(topic: str, message: Any) -> bool:
    encoding = message.format if is_compressed(message) else message.encoding
    return encoding.startswith(("16UC1", "32FC1")) or (
        encoding.startswith("mono16") and "depth" in topic.lower()
    )


def _choose(role: str, asked: str, candidates: list[str]) -> str:
    listed = ", ".join(sorted(candidates)) or "none"
    if asked and asked not in candidates:
        raise TrackerError(f"the bag has no {role} topic {asked}; it has {listed}")
    if not asked and len(candidates) > 1:
        raise TrackerError(f"the bag has several {role} topics, so give --{role}-topic: {listed}")
    return asked or "".join(candidates)


def _info_for(topic: str, image: Any, infos: dict[str, Any]) -> str:
    """The CameraInfo in the image's frame or in its namespace, with the most similar name."""

    def belongs(name: str) -> bool:
        in_frame = infos[name].header.frame_id == image.header.frame_id
        return in_frame or topic.startswith(name.rpartition("/")[0] + "/")

    candidates = filter(belongs, infos) if topic else []
    return max(candidates, key=lambda name: len(os.path.commonprefix([name, topic])), default="")
