"""Trains the networks that the ablations compare, each from random weights for the same time.

Only the clips stage runs. All three borrow the shipped ID decoder, which reads relative evidence.
"""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

import torch

from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.network.checkpoint import load_checkpoint, save_checkpoint
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.tracker.assembly import SHIPPED_MODEL
from planet_tracker_ros.training.clip_stage import train_on_clips
from planet_tracker_ros.training.recipe import read_recipe
from planet_tracker_ros.training.run import Run
from planet_tracker_ros.training.state import Progress
from planet_tracker_ros.training.team import joined_team

MINUTES = 8
VARIANTS = {"whole": {}, "no-lifting": {"lifting": False}, "direct": {"anchored": False}}


def retrain(name, data, out, minutes):
    recipe = read_recipe("generated_gpu" if torch.cuda.is_available() else "generated_cpu")
    torch.manual_seed(recipe.seed)
    network = TrackerNetwork(replace(recipe.architecture, **VARIANTS[name]))
    network.identify = load_checkpoint(shipped_file(SHIPPED_MODEL)).identify
    folders = [data / "coco-stills", data / "trajectories" / "dancetrack"]
    with joined_team() as team:
        run = Run(out / name, network, replace(recipe, teacher=""), team, Progress(name), {})
        train_on_clips(run, folders, 60 * minutes)
    save_checkpoint(network, out / f"{name}.safetensors")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=MINUTES, help="for each network")
    parser.add_argument("--only", choices=VARIANTS)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in [options.only] if options.only else VARIANTS:
        retrain(name, options.data, options.out, options.minutes)
