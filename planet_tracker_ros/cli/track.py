"""Track a ROS 2 bag, a video or a folder of images."""

import argparse
from pathlib import Path

from planet_tracker_ros.cli.options import add_input_options, recording_from, settings_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", type=Path, metavar="INPUT")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument("--video", action="store_true", help="also write DIR/tracks.mp4")
    add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.replay.run import track_recording
    from planet_tracker_ros.tracker import load_tracker

    settings = settings_from(options)
    recording = recording_from(options, settings)
    summary = track_recording(
        recording, load_tracker(settings), options.out, options.video, progress=True
    )
    rate = summary["frames"] / max(summary["seconds"], 1e-3)
    print(f"{summary['frames']} frames at {rate:.1f} fps, written to {options.out}")
