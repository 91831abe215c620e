"""Track and score one sequence or a tree of them, and write a report."""

import argparse
from dataclasses import replace
from pathlib import Path

from planet_tracker_ros.cli import options as shared
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.settings import Settings

RULES = ("auto", "mot15", "mot17", "mot20", "kitti")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT")
    shared.add_output_options(parser)
    for name, metavar, meaning in [
        (
            "tracks",
            "[NAME=]PATH",
            "score these instead of tracking: a tracks.txt, a folder or a recorded bag",
        ),
        ("compare", "[NAME=]PATH", "the same, beside our own run"),
        ("sweep", "NAME=A,B", "try each of a setting's values"),
    ]:
        add(
            f"--{name}", action="append", default=[], metavar=metavar, help=f"{meaning}; repeatable"
        )
    add("--tracks-topic", default="", metavar="TOPIC", help="if a recorded bag has several")
    add("--rules", choices=RULES, default="auto", help="DanceTrack and SportsMOT use mot17")
    add("--jobs", type=int, choices=range(1, 257), metavar="N", help="sequences at a time")
    add("--ray", default="", metavar="ADDRESS", help="a Ray cluster that shares these files")
    shared.add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    from planet_tracker_ros.cli.inputs import option_files
    from planet_tracker_ros.evaluation.evaluate import evaluate
    from planet_tracker_ros.evaluation.plan import Plan, named_paths, variants_of
    from planet_tracker_ros.evaluation.sequences import find_sequences
    from planet_tracker_ros.evaluation.workers import workers

    settings, sequences = shared.settings_from(options), find_sequences(options.input)
    variants = variants_of(settings, options.sweep) if options.sweep or not options.tracks else {}
    if options.sweep and not any(sequence.truth for sequence in sequences):
        raise TrackerError(f"a sweep needs ground truth, and {options.input} has no gt/gt.txt")
    inputs = tuple(file.resolve() for file in option_files(options, settings))
    plan = Plan(
        out=options.out.resolve(),
        variants={name: _anchored(variant) for name, variant in variants.items()},
        given=named_paths(options.tracks + options.compare, list(variants)),
        settings=settings,
        reading=shared.reading_from(options),
        extras=replace(shared.extras_from(options), inputs=inputs),
        rules=options.rules,
        tracks_topic=options.tracks_topic,
        alone=len(sequences) == 1,
    )
    plan.out.mkdir(parents=True, exist_ok=True)
    with workers(options.jobs, options.ray) as team:
        board, failures = evaluate(sequences, plan, team)
    if board.lines:
        print(f"{board}\n\nOpen {options.out / 'report.html'}")
    if failures:
        raise TrackerError("; ".join(f"{name}: {cause}" for name, cause in failures.items()))


def _anchored(settings: Settings) -> Settings:
    """A worker on a cluster has another working directory."""
    paths = {name: Path(getattr(settings, name)) for name in ("model", "detector", "depth_model")}
    return settings.changed(
        {n: str(p.resolve()) for n, p in paths.items() if p.name and p.exists()}
    )
