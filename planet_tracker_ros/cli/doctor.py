"""Check the installation, the GPU and a live camera, and say what to change."""

import argparse
from collections.abc import Iterable
from importlib.util import find_spec

from planet_tracker_ros.checkup.findings import PROBLEM, Finding
from planet_tracker_ros.cli.options import add_settings_options, positive, settings_from
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.topics import TOPIC_ARGUMENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    for name in TOPIC_ARGUMENTS:
        add(f"--{name.replace('_', '-')}", default="", metavar="TOPIC")
    add("--seconds", type=positive, default=3.0, metavar="N", help="to listen; default: 3")
    add_settings_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.checkup.installation import check_installation
    from planet_tracker_ros.presets import read_preset

    base, topics = read_preset(options.preset, vars(options))
    settings = settings_from(options, base)
    problems = _show("Installation", check_installation(settings))
    if not problems:
        from planet_tracker_ros.checkup.hardware import check_hardware

        problems += _show("Hardware", check_hardware(settings))
        if find_spec("rclpy"):
            from planet_tracker_ros.node.inspection import check_camera

            problems += _show("Camera", check_camera(settings, topics, options.seconds))
        elif topics.image:
            raise TrackerError("listening to a camera needs a sourced ROS 2")
    if problems:
        raise TrackerError(f"{problems} of the checks found a problem")


def _show(title: str, findings: Iterable[Finding]) -> int:
    print(title)
    problems = 0
    for finding in findings:
        print(finding, flush=True)
        problems += finding.level == PROBLEM
    return problems
