"""Write a checkpoint as ONNX with fixed shapes, which the node runs without PyTorch."""

import argparse
from pathlib import Path

from planet_tracker_ros.cli.options import (
    add_settings_options,
    add_size_option,
    settings_from,
    size_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", nargs="?", metavar="CHECKPOINT", help="default: the shipped weights")
    add("--out", type=Path, required=True, metavar="DIR")
    add_size_option(parser, "of the camera")
    add_settings_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.tracker.exporting import export_model

    settings = settings_from(options).changed({"model": options.model} if options.model else {})
    manifest = export_model(settings, size_from(options), options.out)
    print(f"{options.out} takes {manifest['width']}x{manifest['height']} images; set model to it")
