"""Track a bag, a video or a folder of images."""

import argparse
from dataclasses import replace
from pathlib import Path

from planet_tracker_ros.cli import options as shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT")
    shared.add_output_options(parser)
    shared.add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.cli.inputs import tracking_files
    from planet_tracker_ros.replay.input_files import source_in
    from planet_tracker_ros.replay.inputs import open_recording
    from planet_tracker_ros.replay.run import track_recording
    from planet_tracker_ros.results.folder import check_folder
    from planet_tracker_ros.tracker import load_tracker

    settings = shared.settings_from(options)
    recording = open_recording(source_in(options.input), settings, shared.reading_from(options))
    extras = replace(shared.extras_from(options), inputs=tracking_files(options, settings))
    check_folder(options.out, extras)  # before the slow start
    summary = track_recording(recording, load_tracker(settings), options.out, extras, progress=True)
    rate = summary["frames"] / max(summary["seconds"], 1e-3)
    print(f"{summary['frames']} frames at {rate:.1f} fps, written to {options.out}")
