"""The options that name an input and its settings."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

if TYPE_CHECKING:
    from planet_tracker_ros.replay.inputs import Reading
    from planet_tracker_ros.results.folder import Extras

ROLES = ("image", "depth", "cloud", "proposals", "tf")


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be above 0, not {text}")
    return float(text)


def add_settings_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--preset", default="", metavar="NAME", help="a camera's topics and settings, as for launch"
    )
    add("--params", type=Path, metavar="FILE", help="settings as YAML, flat or for ROS")
    add("--node", default="", metavar="NAME", help="a full name, if --params has several trackers")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="one setting; repeatable")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    add_settings_options(parser)
    add = parser.add_argument
    add("--fps", type=positive, metavar="N", help="the true rate of a video or of images")
    add("--camera", type=Path, metavar="FILE", help="their calibration: ROS, OpenCV or Kalibr")
    add("--camera-name", default="", metavar="NAME", help="if that file has several, as cam1")
    add(
        "--pose",
        type=float,
        nargs=7,
        metavar=("X", "Y", "Z", "QX", "QY", "QZ", "QW"),
        help="their camera's optical frame in the world",
    )
    add("--start", type=float, default=0.0, metavar="S", help="seconds into the recording")
    add("--end", type=positive, default=math.inf, metavar="S", help="likewise")
    for role in ROLES:
        add(f"--{role}-topic", default="", metavar="TOPIC", help="if a bag has several")


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="for the results")
    add("--video", action="store_true", help="also write tracks.mp4")
    add("--bag", action="store_true", help="also write tracks_bag, of the node's topics")
    add("--overwrite", action="store_true", help="replace earlier results")


def add_size_option(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--size", type=int, nargs=2, default=[640, 480], metavar=("W", "H"), help=meaning
    )


def size_from(options: argparse.Namespace) -> tuple[int, int]:
    from planet_tracker_ros.messages.pixels import check_size

    if min(options.size) < 1:
        raise TrackerError("--size must be above 0")
    check_size(*options.size)
    return tuple(options.size)


def extras_from(options: argparse.Namespace) -> Extras:
    from planet_tracker_ros.results.folder import Extras

    return Extras(options.video, options.bag, options.overwrite)


def settings_from(options: argparse.Namespace, base: Settings | None = None) -> Settings:
    from planet_tracker_ros.parameter_file import check_node, read_settings
    from planet_tracker_ros.presets import read_preset

    values = {}
    for assignment in options.set:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise TrackerError(f"--set takes NAME=VALUE, not {assignment!r}")
        values[name.strip()] = value
    base = base or read_preset(options.preset, {})[0]
    if options.params:
        node = options.node and "/" + options.node.strip("/")
        if node:
            check_node(options.params, node)
        base = read_settings(options.params, base, node)
    elif options.node:
        raise TrackerError("--node chooses a section of --params, which is not given")
    return base.changed(values)


def reading_from(options: argparse.Namespace) -> Reading:
    from planet_tracker_ros.geometry.pose import Pose
    from planet_tracker_ros.presets import read_preset
    from planet_tracker_ros.replay.camera_file import read_calibrated_size, read_camera
    from planet_tracker_ros.replay.footage import Rig
    from planet_tracker_ros.replay.inputs import Reading
    from planet_tracker_ros.replay.recording import Span

    camera = size = None
    if options.camera:
        camera = read_camera(options.camera, options.camera_name)
        size = read_calibrated_size(options.camera, options.camera_name)
    return Reading(
        Rig(options.fps, camera, Pose.from_values(options.pose) if options.pose else None, size),
        Topics(**{role: getattr(options, f"{role}_topic") for role in ROLES}),
        Span(options.start, options.end),
        read_preset(options.preset, {})[1],
    )
