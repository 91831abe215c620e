"""Settings from a YAML file: flat, or a ROS parameter file."""

import re
from pathlib import Path
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.text_files import place_of, read_yaml

NODE_NAME = "planet_tracker"
ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


def read_settings(path: Path, base: Settings | None = None, node: str = "") -> Settings:
    """Without the `node`'s full name, a section for a tracker in any namespace will do."""
    settings = base or Settings()
    for name, value in _values(path, node).items():
        try:
            settings = settings.changed({} if str(name).startswith(ROS_OWN) else {name: value})
        except TrackerError as error:
            raise TrackerError(f"{place_of(path, name)}: {error}") from error
    return settings


def read_own_values(path: Path, node: str) -> dict[str, Any]:
    """Those that belong to ROS itself."""
    return {n: v for n, v in _values(path, node).items() if str(n).startswith(ROS_OWN)}


def read_section(path: Path, node: str) -> dict[str, Any]:
    return dict(_sections(read_yaml(path))).get(f"/{node}", {})


def _values(path: Path, node: str) -> dict[str, Any]:
    content = read_yaml(path)
    sections = _sections(content)
    ours = [values for pattern, values in sections if _addresses(pattern, node)]
    if sections and not ours:
        raise TrackerError(f"{path} has no parameters for {node or NODE_NAME} or /**")
    return {name: value for section in ours or [content] for name, value in section.items()}


def _addresses(pattern: str, node: str) -> bool:
    if not node or not pattern:
        return pattern.rpartition("/")[2] in ("", NODE_NAME, "**", "*")
    wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
    parts = (wildcards.get(part, "/" + re.escape(part)) for part in pattern.split("/")[1:])
    return bool(re.fullmatch("".join(parts), node))


def _sections(content: dict[str, Any], node: str = "") -> list[tuple[str, dict[str, Any]]]:
    """Each ros__parameters, with the full name or the pattern of its node."""
    found = []
    for name, value in content.items():
        if name == "ros__parameters" and isinstance(value, dict | None):
            found.append((node, value or {}))
        elif isinstance(value, dict):
            found += _sections(value, f"{node}/{str(name).strip('/')}")
    return found
