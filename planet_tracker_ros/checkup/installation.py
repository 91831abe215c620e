"""Whether the libraries, ROS, the weights and the detector are there."""

import os
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from planet_tracker_ros.cache import cache_folder
from planet_tracker_ros.checkup.findings import NOTE, OK, PROBLEM, Finding
from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.settings import Settings

LIBRARIES = ("numpy", "scipy", "cv2", "PIL")
PYTORCH = ("torch", "torchvision", "timm", "transformers")  # an exported model does without
ROS_PACKAGES = ("sensor_msgs", "vision_msgs", "visualization_msgs", "diagnostic_msgs", "tf2_msgs")


def check_installation(settings: Settings) -> Iterator[Finding]:
    yield Finding(OK, f"Python {sys.version.split()[0]} at {sys.executable}")
    needed = (
        LIBRARIES
        if (Path(settings.model).expanduser() / "model.json").exists()
        else LIBRARIES + PYTORCH
    )
    broken = [*_imports(needed, "pip install -r requirements.txt, with this Python")]
    yield from broken or [
        Finding(OK, ", ".join(f"{n} {sys.modules[n].__version__}" for n in needed))
    ]
    yield from _ros()
    existing = next(
        folder for folder in (cache_folder(), *cache_folder().parents) if folder.exists()
    )
    if not os.access(existing, os.W_OK):
        yield Finding(
            PROBLEM, f"{existing} cannot be written", "set XDG_CACHE_HOME to a folder that can"
        )
    if not broken:
        yield from _models(settings)


def _imports(names: tuple[str, ...], advice: str) -> Iterator[Finding]:
    for name in names:
        try:
            import_module(name)
        except Exception as error:  # a library that does not fit its neighbours raises anything
            yield Finding(PROBLEM, f"{name}: {first_line(error)}", advice)


def _ros() -> Iterator[Finding]:
    if any(_imports(("rclpy",), "")):
        yield Finding(
            NOTE, "ROS 2 is not sourced", "only the node needs it: . /opt/ros/*/setup.bash"
        )
        return
    upstream = (*(f"{name}.msg" for name in ROS_PACKAGES), "std_srvs.srv")
    missing = [
        *_imports(upstream, "rosdep install --from-paths src --ignore-src"),
        *_imports(
            ("planet_tracker_msgs.srv",), "build planet_tracker_msgs, and source the workspace"
        ),
    ]
    yield from missing or [
        Finding(OK, f"rclpy and the messages ({os.getenv('ROS_DISTRO', 'wheels')})")
    ]


def _models(settings: Settings) -> Iterator[Finding]:
    from planet_tracker_ros.runtime.hub_model import cached_folder
    from planet_tracker_ros.runtime.model_folder import read_model
    from planet_tracker_ros.tracker.assembly import checkpoint_of, names_a_hub_model

    try:
        read_model(checkpoint_of(settings))
        yield Finding(OK, f"weights {checkpoint_of(settings)}")
    except TrackerError as error:
        yield Finding(PROBLEM, str(error), "check the setting model, or install the package again")
    if names_a_hub_model(settings.detector) and not Path(settings.detector).expanduser().is_dir():
        if cached_folder(settings.detector):
            yield Finding(OK, f"{settings.detector} is downloaded")
        else:
            yield Finding(
                NOTE, f"{settings.detector} is not downloaded", "the first start needs a network"
            )
