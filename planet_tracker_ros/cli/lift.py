"""Add point maps and a 3D centre for each labelled box, for training."""

import argparse
from pathlib import Path

from planet_tracker_ros.cli.options import add_input_options, reading_from, settings_from
from planet_tracker_ros.errors import TrackerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input",
        type=Path,
        metavar="INPUT",
        help="one sequence; without labels it is model-labelled",
    )
    add("--out", type=Path, required=True, metavar="DIR")
    add("--labels", type=Path, metavar="FILE", help="its gt.txt, if that is not in gt/ beside it")
    add(
        "--trajectory", type=Path, metavar="FILE", help="the optical frame's poses, in TUM's format"
    )
    add("--da3", type=Path, metavar="PATH", help="Depth Anything 3's depth, intrinsics and poses")
    add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    from dataclasses import replace

    from planet_tracker_ros.evaluation.sequences import find_sequences
    from planet_tracker_ros.labels.imported import read_da3, read_trajectory
    from planet_tracker_ros.labels.lifting import lift
    from planet_tracker_ros.replay.bag import Bag
    from planet_tracker_ros.replay.inputs import open_recording
    from planet_tracker_ros.settings import Settings

    settings = settings_from(options)
    reading = reading_from(options)
    sequence, *others = find_sequences(options.input)
    if others:
        raise TrackerError(f"{options.input} holds {1 + len(others)} sequences: name one")
    additions = [read_da3(options.da3)] if options.da3 else []
    if options.trajectory:
        source = sequence.source or options.input
        recording = open_recording(source, Settings(geometry="none"), reading)
        additions.append(read_trajectory(options.trajectory, own_clock=isinstance(recording, Bag)))
    sequence = replace(sequence, truth=options.labels or sequence.truth)
    centres = lift(sequence, settings, reading, options.out, additions, needs_geometry=True)
    assert centres is not None
    print(
        f"{centres[:, 5].sum():.0f} of {len(centres)} centres are valid; "
        f"see {options.out / 'check.png'}"
    )
