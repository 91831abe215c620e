"""Keeps a demo's or a test's ROS traffic on this machine, and apart from any robot's."""

import os

from planet_tracker_ros.node.dds_profile import profile_variable, shipped_profile


def isolate_ros(domain: int) -> None:
    """Call it before rclpy.init. Child processes inherit it."""
    os.environ.update(
        ROS_DOMAIN_ID=str(domain),
        ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    )
    os.environ[profile_variable()] = shipped_profile()
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
