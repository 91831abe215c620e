"""The Fast DDS profile whose shared memory holds raw images. The launch file imports this."""

import os

from planet_tracker_ros.files import shipped_file

# Fast DDS 3 renamed the variable and the file, and came with Kilted.
OLD_NAME = "FASTRTPS"
NEW_NAME = "FASTDDS"


def profile_variable() -> str:
    renamed = os.environ.get("ROS_DISTRO", "jazzy") >= "kilted"  # they go by the alphabet
    return f"{NEW_NAME if renamed else OLD_NAME}_DEFAULT_PROFILES_FILE"


def shipped_profile() -> str:
    return str(shipped_file("config/fastdds_large_images.xml"))


def profile_environment() -> dict[str, str]:
    """What gives a process the shipped profile, unless the user has set up Fast DDS."""
    has_profile = any(
        os.getenv(f"{name}_DEFAULT_PROFILES_FILE") or os.path.exists(f"DEFAULT_{name}_PROFILES.xml")
        for name in (OLD_NAME, NEW_NAME)
    )
    if has_profile or os.getenv("FASTDDS_BUILTIN_TRANSPORTS"):
        return {}
    return {profile_variable(): shipped_profile()}
