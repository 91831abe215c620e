"""Settings from a YAML file: flat, or a ROS parameter file."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.spelling import near_miss
from planet_tracker_ros.text_files import place_of, read_yaml

NODE_NAME = "planet_tracker"
ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")
PARAMETERS = "ros__parameters"
WILDCARDS = {"**": r"(/\w+)*", "*": r"/\w+"}
SETTING_NAMES = [definition.name for definition in fields(Settings)]
MISTAKEN_NAMES = (f"{NODE_NAME}_ros", f"{NODE_NAME}_node")
MAX_NAME_LENGTH = 255  # ROS's limit, which also ends a YAML alias that holds itself
Section = tuple[str, dict[str, Any]]  # a node's full name or a pattern, and its parameters


def read_settings(path: Path, base: Settings | None = None, node: str = "") -> Settings:
    """Without the `node`'s full name, the file must be for one tracker, in any namespace."""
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
    return dict(_sections(path, read_yaml(path))).get(f"/{node}", {})


def check_node(path: Path, node: str) -> None:
    """A name that a user gives to choose a section must have one."""
    patterns = [pattern for pattern, _ in _sections(path, read_yaml(path))]
    if not any(_matches(pattern, node) and _literal_parts(pattern) for pattern in patterns):
        raise TrackerError(
            f"{path} has no section for {node}: it has {', '.join(patterns) or 'none'}"
        )


def is_for_other_nodes(name: str) -> bool:
    """Of a parameter that is given to every node: whether it is neither ours nor meant to be."""
    ours = name in (*SETTING_NAMES, NODE_NAME) or name.startswith(ROS_OWN)
    return not (ours or near_miss(name, SETTING_NAMES))


def _values(path: Path, node: str) -> dict[str, Any]:
    content = read_yaml(path)
    sections = _sections(path, content)
    if not sections:
        return content
    for pattern, _ in sections:
        _check_name(path, pattern.rpartition("/")[2], node)
    node = node or _sole_tracker(path, sections)
    ours = [section for section in sections if _addresses(section[0], node)]
    if not ours:
        raise TrackerError(f"{path} has no parameters for {node or NODE_NAME} or /**")
    return {
        name: value
        for pattern, values in ours
        for name, value in values.items()
        if not (pattern.endswith("*") and is_for_other_nodes(str(name)))
    }


def _check_name(path: Path, name: str, node: str) -> None:
    numbered = re.fullmatch(rf"{NODE_NAME}_?\d+", name)  # a second tracker
    mistaken = name in MISTAKEN_NAMES or near_miss(name, [NODE_NAME])
    if mistaken and not numbered and not node.endswith(f"/{name}"):
        raise TrackerError(f"{place_of(path, name)}: the node is {NODE_NAME}, not {name}")


def _sole_tracker(path: Path, sections: list[Section]) -> str:
    """Its full name, or nothing if the sections serve a tracker in any namespace."""
    trackers = {name for name, _ in sections if name.endswith(f"/{NODE_NAME}") and "*" not in name}
    renamed = set()
    for pattern, values in sections:
        if not values.keys() & SETTING_NAMES:
            continue
        namespace, _, last = pattern.rpartition("/")
        if not _could_be_ours(pattern):
            if "tracker" in last and not any(is_for_other_nodes(str(name)) for name in values):
                renamed.add(pattern)
        elif not (_addresses(pattern, "") or any(_matches(pattern, name) for name in trackers)):
            trackers.add(f"{namespace.replace('/**', '').replace('*', 'any')}/{NODE_NAME}")
    if renamed or len(trackers) > 1:
        names = ", ".join(sorted(trackers | renamed))
        raise TrackerError(f"say which tracker of {path} is meant, with --node: {names}")
    return "".join(trackers)


def _addresses(pattern: str, node: str) -> bool:
    if node and pattern:
        return _matches(pattern, node)
    return set(_literal_parts(pattern)) <= {NODE_NAME}


def _could_be_ours(pattern: str) -> bool:
    return pattern.rpartition("/")[2] in ("", NODE_NAME, *WILDCARDS)


def _literal_parts(pattern: str) -> list[str]:
    return [part for part in pattern.split("/")[1:] if part not in WILDCARDS]


def _matches(pattern: str, node: str) -> bool:
    parts = (WILDCARDS.get(part, "/" + re.escape(part)) for part in pattern.split("/")[1:])
    return bool(re.fullmatch("".join(parts), node))


def _sections(path: Path, content: dict[str, Any]) -> list[Section]:
    """None for a flat file. In any other, a setting outside them would be lost."""
    found: list[Section] = []
    strays = []

    def visit(group: dict[str, Any], node: str) -> None:
        for name, value in ((str(name), value) for name, value in group.items()):
            if name == PARAMETERS:
                if not isinstance(value, dict | None):
                    raise TrackerError(f"{place_of(path, name)}: {name} must hold 'name: value'")
                found.append((node, value or {}))
            elif near_miss(name, [PARAMETERS]) or re.fullmatch("ros_*params?", name):
                raise TrackerError(f"{place_of(path, name)}: {name} must be {PARAMETERS}")
            elif isinstance(value, dict) and len(node) < MAX_NAME_LENGTH:
                visit(value, f"{node}/{name.strip('/')}")
            elif name in SETTING_NAMES and _could_be_ours(node):
                strays.append(name)

    visit(content, "")
    if found and strays:
        raise TrackerError(f"{place_of(path, strays[0])}: {strays[0]} must be under {PARAMETERS}")
    return found
