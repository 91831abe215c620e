"""Train the tracker's network on scenes generated from stills and trajectories."""

import argparse
from dataclasses import replace
from pathlib import Path

from planet_tracker_ros.cli.options import positive
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.training.recipe import RECIPES, Recipe

STAGES = ["clips", "centres", "identities"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="COCO stills; MOTChallenge labels")
    add("--out", type=Path, required=True, metavar="DIR", help="for model.safetensors")
    add("--recipe", choices=list(RECIPES), default="cpu")
    add("--minutes", type=positive, default=60.0, metavar="N", help="default: %(default)g")
    add("--stage", choices=STAGES, help="run only this one")
    add("--start", type=Path, metavar="FILE", help="a checkpoint to go on from")
    add("--learning-rate", type=positive, metavar="N", help="the peak; default: the recipe's")
    add("--teacher", default=Recipe.teacher, metavar="NAME", help="a hub ViT to distil, or ''")


def run(options: argparse.Namespace) -> None:
    checkpoint = options.out / "model.safetensors"
    if checkpoint.exists():
        raise TrackerError(f"{checkpoint} exists: choose another --out")
    if options.stage in STAGES[1:] and not options.start:
        raise TrackerError(f"the {options.stage} stage needs --start, from the clips stage")
    from planet_tracker_ros.training.scenes.footage import Material
    from planet_tracker_ros.training.stages import train

    Material.locate(options.inputs)
    recipe = replace(RECIPES[options.recipe], teacher=options.teacher)
    recipe = replace(recipe, learning_rate=options.learning_rate or recipe.learning_rate)
    stages = [options.stage] if options.stage else STAGES
    train(options.inputs, checkpoint, recipe, options.minutes, stages, options.start)
    print(checkpoint)
