"""Finds a bag's camera topics by their types."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from planet_tracker_ros.bags.storage import Storage, decode
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import is_compressed
from planet_tracker_ros.messages.video import Packet
from planet_tracker_ros.messages.zstd_transport import unpacked
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import (
    CLOUD_TYPE,
    IMAGE_TYPES,
    STATIC,
    TF_TYPES,
    VIDEO_TYPES,
    Topics,
    base_topic,
    is_of_another_robot,
    is_our_own,
    static_tf_for,
    tf_for,
    without_copies,
)

INFO_TYPE, BOXES_TYPE = "sensor_msgs/msg/CameraInfo", "vision_msgs/msg/Detection2DArray"
INFRARED = re.compile(r"(?<![a-z])(ir|infra|infrared|thermal|lwir)(?![a-z])")


def find_topics(bag: Storage, asked: Topics, preferred: Topics, settings: Settings) -> Topics:
    """The bag must have the topics that are `asked` for, and may lack the `preferred`."""
    pictures = _first_messages(bag, *IMAGE_TYPES, *VIDEO_TYPES)
    sources = without_copies(pictures)
    depths = [topic for topic in sources if _is_depth(topic, pictures[topic])]
    cameras = [topic for topic in sources if topic not in depths]
    # An infrared camera's 16 bits look like depth, so a user may name any.
    image = choose("image", asked.image, _with(cameras, asked.image, pictures), preferred.image)
    if not image:
        hint = f"; if one is, give --image-topic: {', '.join(depths)}" * bool(depths)
        raise TrackerError(f"{bag.path} has no image topic that looks like a camera's{hint}")
    tf, tf_static = _choose_tf(bag, image, asked, preferred)
    tf_topics = bag.topics(*TF_TYPES)

    def ours(topics: Iterable[str]) -> list[str]:
        return [topic for topic in topics if not is_of_another_robot(topic, image, tf, tf_topics)]

    def sensor(role: str, likely: list[str], possible: Iterable[str]) -> str:
        name = getattr(asked, role)
        return choose(role, name, _with(ours(likely), name, possible), getattr(preferred, role))

    depth = cloud = boxes = ""
    if settings.uses("depth") and not asked.cloud:
        others = [topic for topic in pictures if base_topic(topic) != base_topic(image)]
        depth = sensor("depth", [topic for topic in depths if topic in others], others)
    if settings.uses("cloud") and not depth:
        cloud = sensor("cloud", bag.topics(CLOUD_TYPE), bag.topics(CLOUD_TYPE))
    elif settings.uses("cloud"):
        cloud = _sole_lidar(ours(bag.topics(CLOUD_TYPE)), depth)
    if settings.detector == "topic":
        boxes = sensor("proposals", bag.topics(BOXES_TYPE), bag.topics(BOXES_TYPE))
    infos = _first_messages(bag, INFO_TYPE)
    own_infos = {topic: infos[topic] for topic in ours(infos)}
    camera_info, depth_info = (_info_for(t, pictures.get(t), own_infos) for t in (image, depth))
    if preferred.camera_info in infos and _is_or_copies(image, preferred.image):
        camera_info = preferred.camera_info
    if preferred.depth_info in infos and _is_or_copies(depth, preferred.depth):
        depth_info = preferred.depth_info
    return Topics(image, depth, cloud, camera_info, depth_info, boxes, tf, tf_static)


def choose(role: str, asked: str, topics: list[str], preferred: str = "") -> str:
    candidates = [topic for topic in topics if not is_our_own(topic)]
    listed = ", ".join(candidates) or "none"
    if asked and asked not in topics:
        raise TrackerError(f"the bag has no {role} topic {asked}; it has {listed}")
    if liked := [topic for topic in candidates if _is_or_copies(topic, preferred)]:
        candidates = [min(liked)]  # the raw one, if it is there
    if not asked and len(candidates) > 1:
        raise TrackerError(f"the bag has several {role} topics, so give --{role}-topic: {listed}")
    return asked or "".join(candidates)


def _sole_lidar(clouds: list[str], depth: str) -> str:
    """It stands in where depth stops. A depth camera's own cloud would stop with it."""
    device = depth[: depth.find("/", 1) + 1]
    lidars = [t for t in clouds if not (is_our_own(t) or (device and t.startswith(device)))]
    return lidars[0] if len(lidars) == 1 else ""


def _with(likely: list[str], asked: str, possible: Iterable[str]) -> list[str]:
    return sorted({*likely, asked}) if asked in possible else likely


def _choose_tf(bag: Storage, image: str, asked: Topics, preferred: Topics) -> tuple[str, str]:
    topics = bag.topics(*TF_TYPES)
    families = sorted({topic.removesuffix(STATIC) for topic in topics})
    if asked.tf or preferred.tf in families:
        tf = choose("tf", asked.tf.removesuffix(STATIC) or preferred.tf, families)
        static = static_tf_for(tf, image, topics)
    else:
        tf, static = tf_for(image, topics, "--tf-topic")
    return tf, preferred.tf_static if preferred.tf_static in topics and not asked.tf else static


def _is_or_copies(topic: str, raw: str) -> bool:
    return bool(raw) and base_topic(raw) in (topic, topic.rpartition("/")[0])


def _first_messages(bag: Storage, *kinds: str) -> dict[str, Any]:
    found = {}
    for topic in bag.topics(*kinds):
        for entry in bag.entries([topic]):
            with suppress(TrackerError):
                found[topic] = decode(entry)
                break
    return found


def _is_depth(topic: str, message: Any) -> bool:
    if isinstance(message, Packet):
        return False
    message = unpacked(message)
    encoding = message.format if is_compressed(message) else message.encoding
    if "depth" in topic.lower():
        return encoding.startswith(("16UC1", "32FC1", "64FC1", "mono16"))
    if encoding.startswith("16UC1"):
        return not INFRARED.search(topic.lower())
    return encoding.startswith(("32FC1", "64FC1"))


def _info_for(topic: str, image: Any, infos: dict[str, Any]) -> str:
    """The CameraInfo in the image's frame or in its namespace, with the most similar name."""

    def belongs(name: str) -> bool:
        namespace = name.rpartition("/")[0].removesuffix("/info")  # as the RealSense SDK has it
        in_frame = infos[name].header.frame_id == image.header.frame_id
        return in_frame or topic.startswith(namespace + "/")

    candidates = filter(belongs, infos) if topic else []
    return max(candidates, key=lambda name: len(os.path.commonprefix([name, topic])), default="")
