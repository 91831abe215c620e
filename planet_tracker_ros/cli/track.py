"""Track a bag, a video or a folder of images."""

import argparse
from pathlib import Path

from planet_tracker_ros.cli import options as shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT")
    shared.add_output_options(parser)
    shared.add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.replay.inputs import open_recording
    from planet_tracker_ros.replay.run import track_recording
    from planet_tracker_ros.results.folder import refuse_to_overwrite
    from planet_tracker_ros.tracker import load_tracker

    settings, extras = shared.settings_from(options), shared.extras_from(options)
    recording = open_recording(options.input, settings, shared.reading_from(options))
    if not extras.overwrite:
        refuse_to_overwrite(options.out)
    summary = track_recording(recording, load_tracker(settings), options.out, extras, progress=True)
    rate = summary["frames"] / max(summary["seconds"], 1e-3)
    print(f"{summary['frames']} frames at {rate:.1f} fps, written to {options.out}")
