"""Finds a bag's camera topics by their types."""

import os
from contextlib import suppress
from typing import Any

from planet_tracker_ros.bags.storage import Storage, decode
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import is_compressed
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import CLOUD_TYPE, IMAGE_TYPES, OUR_OWN, Topics

INFO_TYPE, BOXES_TYPE = "sensor_msgs/msg/CameraInfo", "vision_msgs/msg/Detection2DArray"
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")


def find_topics(bag: Storage, asked: Topics, preferred: Topics, settings: Settings) -> Topics:
    """The bag must have the topics that are `asked` for, and may lack the `preferred`."""
    pictures, infos = _first_messages(bag, *IMAGE_TYPES), _first_messages(bag, INFO_TYPE)
    depths = [topic for topic, message in pictures.items() if _is_depth(topic, message)]
    # An infrared camera's 16 bits look like depth, so a user may name any.
    cameras = [topic for topic in pictures if topic not in depths or topic == asked.image]
    image = choose("image", asked.image, cameras, preferred.image)
    if not image:
        raise TrackerError(f"{bag.path} has no Image or CompressedImage topic from a camera")
    depths = [t for t in pictures if t != image and (t in depths or t == asked.depth)]
    depth = (
        choose("depth", asked.depth, depths, preferred.depth)
        if settings.uses("depth") and not asked.cloud
        else ""
    )
    cloud = boxes = ""
    if settings.uses("cloud") and not depth:
        cloud = choose("cloud", asked.cloud, bag.topics(CLOUD_TYPE), preferred.cloud)
    if settings.detector == "topic":
        boxes = choose("proposals", asked.proposals, bag.topics(BOXES_TYPE), preferred.proposals)
    camera_info, depth_info = (_info_for(t, pictures.get(t), infos) for t in (image, depth))
    if preferred.camera_info in infos and _is_or_copies(image, preferred.image):
        camera_info = preferred.camera_info
    if preferred.depth_info in infos and _is_or_copies(depth, preferred.depth):
        depth_info = preferred.depth_info
    return Topics(image, depth, cloud, camera_info, depth_info, boxes)


def choose(role: str, asked: str, topics: list[str], preferred: str = "") -> str:
    candidates = [topic for topic in topics if not topic.endswith(OUR_OWN)]
    listed = ", ".join(candidates) or "none"
    if asked and asked not in topics:
        raise TrackerError(f"the bag has no {role} topic {asked}; it has {listed}")
    if liked := [topic for topic in candidates if _is_or_copies(topic, preferred)]:
        candidates = [min(liked)]  # the raw one, if it is there
    if not asked and len(candidates) > 1:
        raise TrackerError(f"the bag has several {role} topics, so give --{role}-topic: {listed}")
    return asked or "".join(candidates)


def _is_or_copies(topic: str, raw: str) -> bool:
    return bool(raw) and raw in (topic, topic.rpartition("/")[0])


def _first_messages(bag: Storage, *kinds: str) -> dict[str, Any]:
    found = {}
    for topic in bag.topics(*kinds):
        for entry in bag.entries([topic]):
            with suppress(TrackerError):
                found[topic] = decode(entry)
                break
    return found


def _is_depth(topic: str, message: Any) -> bool:
    encoding = message.format if is_compressed(message) else message.encoding
    return encoding.startswith(("16UC1", "32FC1", "64FC1")) or (
        encoding.startswith("mono16") and "depth" in topic.lower()
    )


def _info_for(topic: str, image: Any, infos: dict[str, Any]) -> str:
    """The CameraInfo in the image's frame or in its namespace, with the most similar name."""

    def belongs(name: str) -> bool:
        namespace = name.rpartition("/")[0].removesuffix("/info")  # as the RealSense SDK has it
        in_frame = infos[name].header.frame_id == image.header.frame_id
        return in_frame or topic.startswith(namespace + "/")

    candidates = filter(belongs, infos) if topic else []
    return max(candidates, key=lambda name: len(os.path.commonprefix([name, topic])), default="")
