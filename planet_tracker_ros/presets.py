"""Ready-made topics and settings for common cameras."""

from collections.abc import Mapping

from planet_tracker_ros.config_files import config_file
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.parameter_file import read_section, read_settings
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import TOPIC_ARGUMENTS, Topics

SECTION = "planet_tracker_topics"  # no node has this name, so ROS passes over it


def read_preset(name: str, given: Mapping[str, str]) -> tuple[Settings, Topics]:
    """`name` is a shipped preset, a file like one, or empty. `given` topics win over its own."""
    settings, named = Settings(), {}
    if name:
        path = config_file("preset", name)
        settings, named = read_settings(path), read_section(path, SECTION)
        for unknown in named.keys() - TOPIC_ARGUMENTS.keys():
            raise TrackerError(f"{path}: {unknown} is none of {', '.join(TOPIC_ARGUMENTS)}")
    chosen = {role: str(given.get(a) or named.get(a) or "") for a, role in TOPIC_ARGUMENTS.items()}
    if chosen["proposals"]:
        settings = settings.changed({"detector": "topic"})
    return settings, Topics(**chosen).with_infos()
