"""A training run: its stages, one after the other, into one checkpoint."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

from planet_tracker_ros.network.checkpoint import load_checkpoint, save_checkpoint
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.training.centre_stage import train_centres
from planet_tracker_ros.training.clip_stage import train_on_clips
from planet_tracker_ros.training.identity_stage import train_identities
from planet_tracker_ros.training.recipe import Recipe

# Each stage, with its weight in the time allowed.
STAGES = {
    "clips": (train_on_clips, 6),
    "centres": (train_centres, 1),
    "identities": (train_identities, 3),
}


def train(
    folders: Sequence[Path],
    checkpoint: Path,
    recipe: Recipe,
    minutes: float,
    stages: Sequence[str],
    start: Path | None,
) -> None:
    torch.manual_seed(recipe.seed)
    network = load_checkpoint(start) if start else TrackerNetwork(recipe.architecture).eval()
    total = sum(STAGES[name][1] for name in stages)
    for name in stages:
        stage, weight = STAGES[name]
        stage(
            network,
            folders,
            recipe,
            60 * minutes * weight / total,
            partial(save_checkpoint, network, checkpoint),
        )
