"""Settings from a YAML file: flat, or a ROS parameter file."""

from pathlib import Path
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.text_files import read_yaml

NODE_NAME = "planet_tracker"
ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


def read_settings(path: Path) -> Settings:
    content = read_yaml(path)
    sections = _sections(content)
    ours = [
        values for node, values in sections if node.rpartition("/")[2] in (NODE_NAME, "**", "*")
    ]
    if sections and not ours:
        raise TrackerError(f"{path} has no parameters for {NODE_NAME} or /**")
    values = {name: value for section in ours or [content] for name, value in section.items()}
    try:
        return Settings().changed(
            {n: v for n, v in values.items() if not str(n).startswith(ROS_OWN)}
        )
    except TrackerError as error:
        raise TrackerError(f"{path}: {error}") from error


def _sections(content: dict[str, Any], node: str = "") -> list[tuple[str, dict[str, Any]]]:
    """Each ros__parameters, with the name of its node."""
    found = []
    for name, value in content.items():
        if name == "ros__parameters" and isinstance(value, dict | None):
            found.append((node or NODE_NAME, value or {}))
        elif isinstance(value, dict):
            found += _sections(value, str(name))
    return found
