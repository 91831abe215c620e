"""What the launch file's arguments ask for. It needs nothing that a plain ROS install lacks."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.parameter_file import read_own_values, read_settings
from planet_tracker_ros.presets import read_preset
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.text_files import read_yaml
from planet_tracker_ros.topics import (
    NODE_TOPICS,
    TF_TYPES,
    TOPIC_ARGUMENTS,
    Topics,
    candidates,
    is_of_another_robot,
    sole_candidates,
    static_tf_for,
    tf_for,
)

READY = "ready to track"  # in the node's log
# Every default is empty, which leaves the matter to the preset, the parameter file and the node.
ARGUMENTS = {
    "preset": "Topics and settings for a camera: a name in config/presets, or a file like those.",
    "image": "Image, CompressedImage, FFMPEGPacket or CompressedVideo topic.",
    "camera_info": "Its CameraInfo topic. Empty means the one beside the image.",
    "depth": "Depth topic, raw or compressedDepth.",
    "depth_info": "Its CameraInfo topic. Empty means the one beside the depth.",
    "points": "A lidar's PointCloud2 topic, used when there is no depth.",
    "proposals": "A detector's Detection2DArray topic. It implies detector:=topic.",
    "tf": "The robot's TF topic. Empty means /tf, or in a bag that of the image's namespace.",
    "tf_static": "Its static TF topic. Empty means the one beside it.",
    "namespace": "The node's namespace.",
    "params": "A parameter file. It wins over the preset, and arguments win over it.",
    "use_sim_time": "true to follow /clock. With a bag, that is the default.",
    "bag": "A bag to play once the node is ready.",
    "rviz": "true to open RViz.",
    **{field.name: field.metadata["meaning"] for field in fields(Settings)},
}


@dataclass(frozen=True)
class Plan:
    settings: Settings
    parameters: dict[str, Any]
    remappings: list[tuple[str, str]]
    bag: Path | None
    rviz: bool


def plan_launch(arguments: Mapping[str, str], node: str) -> Plan:
    """`node` is the node's full name, by which a parameter file may address it."""
    given = {name: arguments[name] for name in ARGUMENTS if arguments.get(name)}
    bag = Path(given["bag"]).expanduser() if "bag" in given else None
    if bag and not bag.exists():
        raise TrackerError(f"the bag {bag} does not exist")
    settings, topics = read_preset(given.get("preset", ""), given)
    if bag and not topics.image:
        settings, topics = read_preset(given.get("preset", ""), _topics_in(bag, given) | given)
    if bag and _metadata_of(bag).is_file():
        topics = _with_tf(topics, _tf_topics(_types_in(bag)))
    own = {"use_sim_time": True} if bag else {}
    if "params" in given:
        file = Path(given["params"]).expanduser()
        settings, own = read_settings(file, settings, node), own | read_own_values(file, node)
    values = {name: given[name] for name in asdict(settings) if name in given}
    settings = settings.changed({"detector": "topic"} | values if topics.proposals else values)
    if "use_sim_time" in given:
        own["use_sim_time"] = _is_true(given, "use_sim_time")
    return Plan(settings, asdict(settings) | own, _remappings(topics), bag, _is_true(given, "rviz"))


def _remappings(topics: Topics) -> list[tuple[str, str]]:
    pairs = ((getattr(NODE_TOPICS, role), name) for role, name in asdict(topics).items() if name)
    return [(ours, name) for ours, name in pairs if ours != name]


def _is_true(given: Mapping[str, str], name: str) -> bool:
    text = given.get(name, "false").lower()
    if text not in ("true", "1", "false", "0"):
        raise TrackerError(f"{name} must be true or false, not {given[name]!r}")
    return text in ("true", "1")


def _topics_in(bag: Path, given: Mapping[str, str]) -> dict[str, str]:
    types = _types_in(bag)
    found = candidates(types)
    if len(found["image"]) != 1:
        raise TrackerError(f"give image:=, since the bag's images are {found['image']}")
    (image,) = found["image"]
    tf_topics = _tf_topics(types)
    tf = given.get("tf") or tf_for(image, tf_topics, "tf:=")[0]
    ours = {
        n: kind for n, kind in types.items() if not is_of_another_robot(n, image, tf, tf_topics)
    }
    sole = sole_candidates(candidates(ours))
    return {argument: sole[role] for argument, role in TOPIC_ARGUMENTS.items() if role in sole}


def _with_tf(topics: Topics, recorded: list[str]) -> Topics:
    tf = topics.tf or tf_for(topics.image, recorded, "tf:=")[0]
    if topics.tf_static not in recorded:
        topics = replace(topics, tf_static=static_tf_for(tf, topics.image, recorded))
    return replace(topics, tf=tf).with_infos()


def _types_in(bag: Path) -> dict[str, str]:
    """By topic. Recording everything also lists transports that sent nothing."""
    metadata = read_yaml(_metadata_of(bag))
    entries = metadata.get("rosbag2_bagfile_information", {}).get("topics_with_message_count", [])
    topics = (entry["topic_metadata"] for entry in entries if entry.get("message_count") != 0)
    return {topic["name"]: topic["type"] for topic in topics}


def _tf_topics(types: Mapping[str, str]) -> list[str]:
    return [name for name, kind in types.items() if kind in TF_TYPES]


def _metadata_of(bag: Path) -> Path:
    return (bag if bag.is_dir() else bag.parent) / "metadata.yaml"
