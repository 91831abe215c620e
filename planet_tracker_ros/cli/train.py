"""Train a tracker for your own classes and site. The same command again resumes a killed run."""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from planet_tracker_ros.cli.options import add_input_options, positive, reading_from, settings_from
from planet_tracker_ros.errors import TrackerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        type=Path,
        nargs="+",
        metavar="INPUT",
        help="sequences, labelled or not; COCO stills",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="for model.safetensors")
    add(
        "--recipe",
        default="site",
        metavar="NAME",
        help="in config/recipes, or a file; default: site",
    )
    add("--minutes", type=positive, default=30.0, metavar="N", help="default: %(default)g")
    add("--steps", type=positive, metavar="N", help="this many in all, whatever time they take")
    add("--stages", nargs="+", metavar="NAME", help="run only these of the recipe's")
    add("--weights", type=Path, metavar="FILE", help="a checkpoint to start from")
    add("--learning-rate", type=positive, metavar="N", help="the peak; default: the recipe's")
    add(
        "--validate",
        type=Path,
        nargs="+",
        default=[],
        metavar="INPUT",
        help="default: the inputs' last tenth",
    )
    add_input_options(parser)


def run(options: argparse.Namespace) -> None:
    started = time.monotonic()
    from planet_tracker_ros.training.recipe import read_recipe

    recipe = read_recipe(options.recipe)
    for unknown in set(options.stages or ()) - recipe.stages.keys():
        raise TrackerError(f"the recipe has no stage {unknown}; it has {', '.join(recipe.stages)}")
    stages = {
        name: share
        for name, share in recipe.stages.items()
        if name in (options.stages or recipe.stages)
    }
    if next(iter(stages)) != next(iter(recipe.stages)) and not options.weights:
        raise TrackerError(
            f"starting at {next(iter(stages))} needs --weights from the stage before"
        )
    from planet_tracker_ros.cli.inputs import option_files
    from planet_tracker_ros.training.stages import Request, train
    from planet_tracker_ros.training.team import joined_team

    request = Request(
        inputs=[path.resolve() for path in options.inputs],
        validation=[path.resolve() for path in options.validate],
        recipe=replace(
            recipe, stages=stages, learning_rate=options.learning_rate or recipe.learning_rate
        ),
        minutes=options.minutes,
        steps=options.steps and round(options.steps),
        weights=options.weights and options.weights.resolve(),
        settings=settings_from(options),
        reading=reading_from(options),
    )
    with joined_team() as team:
        train(request, options.out, team, started, option_files(options, request.settings))
        if team.leads:
            print(options.out / "model.safetensors")
