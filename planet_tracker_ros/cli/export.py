"""Write a checkpoint as ONNX with fixed shapes, which the node runs without PyTorch."""

import argparse
from pathlib import Path

from planet_tracker_ros.cli.options import add_settings_options, settings_from
from planet_tracker_ros.errors import TrackerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", nargs="?", metavar="CHECKPOINT", help="default: the shipped weights")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--size", type=int, nargs=2, default=[640, 480], metavar=("W", "H"), help="of the camera")
    add_settings_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.messages.pixels import check_size
    from planet_tracker_ros.tracker.exporting import export_model

    if min(options.size) < 1:
        raise TrackerError("--size must be above 0")
    check_size(*options.size)
    settings = settings_from(options).changed({"model": options.model} if options.model else {})
    manifest = export_model(settings, tuple(options.size), options.out)
    print(f"{options.out} takes {manifest['width']}x{manifest['height']} images; set model to it")
