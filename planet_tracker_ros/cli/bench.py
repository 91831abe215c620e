"""Time each stage of the tracker on this machine."""

import argparse
import resource
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from planet_tracker_ros.cli import options as shared
from planet_tracker_ros.errors import TrackerError

MOST_OBJECTS = 512


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input", type=Path, nargs="?", metavar="INPUT", help="default: a generated scene with depth"
    )
    shared.add_size_option(parser, "of the generated scene")
    add("--objects", type=int, default=10, metavar="N", help="in it")
    add("--frames", type=int, default=240, metavar="N", help="how many to time")
    shared.add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.checkup.stages import REST, time_stages
    from planet_tracker_ros.evaluation.toy_crowd import Crowd, Prompted
    from planet_tracker_ros.replay.inputs import open_recording
    from planet_tracker_ros.replay.run import peek
    from planet_tracker_ros.tracker import Tracker, load_tracker
    from planet_tracker_ros.tracker.lookahead import prepare_ahead, track_ahead

    if options.frames < 1 or not 0 <= options.objects <= MOST_OBJECTS:
        raise TrackerError(f"--frames must be above 0, and --objects from 0 to {MOST_OBJECTS}")
    settings, scene = shared.settings_from(options), None
    frames: Callable[[], Iterator[Any]]
    if options.input:
        recording = open_recording(options.input, settings, shared.reading_from(options))
        frames = lambda: islice(peek(recording)[1], options.frames)  # noqa: E731
    else:
        scene = crowd = Crowd(options.objects, shared.size_from(options))
        frames = lambda: crowd.clip(options.frames)  # noqa: E731

    def load() -> Tracker:
        tracker = load_tracker(settings)
        if scene:
            tracker.detector = Prompted(tracker.detector, scene)
        return tracker

    first, started = next(frames()), time.perf_counter()
    tracker = load()
    tracker.prepare(first)
    print(f"{first.size[0]}x{first.size[1]} with {tracker.engine.runtime}", end=", ")
    print(f"ready in {time.perf_counter() - started:.1f} s\n")

    stages = time_stages(tracker, frames())
    count = len(stages[REST])
    print(f"{'Stage':<30}{'Runs':>6}{'Median ms':>11}{'ms a frame':>12}")
    for name, seconds in stages.items():
        each, share = 1e3 * median(seconds), 1e3 * sum(seconds) / count
        print(f"{name:<30}{len(seconds):>6}{each:>11.2f}{share:>12.2f}")
    print(f"\nOne frame at a time: {count / sum(map(sum, stages.values())):.1f} fps")

    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1.024e-3

    prepare_ahead(tracker := load(), first)
    started = time.perf_counter()
    tracks = [len(result.tracks) for _, result, _ in track_ahead(tracker, frames())]
    print(f"Working ahead, as track does: {count / (time.perf_counter() - started):.1f} fps")
    print(f"Tracks in a frame: {median(tracks):.0f}. Peak memory: {megabytes:.0f} MB")
