"""Keeps a demo's or a test's ROS traffic on this machine, and apart from any robot's."""

import os

from planet_tracker_ros.files import shipped_file


def profile_variable() -> str:
    """What names Fast DDS's profile. Kilted brought Fast DDS 3, which renamed it."""
    renamed = os.environ.get("ROS_DISTRO", "jazzy") >= "kilted"  # they go by the alphabet
    return f"{'FASTDDS' if renamed else 'FASTRTPS'}_DEFAULT_PROFILES_FILE"


def isolate_ros(domain: int) -> None:
    """Call it before rclpy.init. Child processes inherit it."""
    os.environ.update(
        ROS_DOMAIN_ID=str(domain),
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    )
    os.environ[profile_variable()] = str(shipped_file("config/fastdds_large_images.xml"))
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
