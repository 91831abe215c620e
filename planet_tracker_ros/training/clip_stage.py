"""Trains everything but the ID decoder, on short clips."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import torch
from torch.utils.data import DataLoader

from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.training.clip_objective import ClipObjective
from planet_tracker_ros.training.clips import Clips
from planet_tracker_ros.training.loop import fit
from planet_tracker_ros.training.optimizer import Optimizer
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.scenes.footage import Material
from planet_tracker_ros.training.teacher import Distillation


def train_on_clips(
    network: TrackerNetwork,
    folders: Sequence[Path],
    recipe: Recipe,
    seconds: float,
    save: Callable[[], None],
) -> None:
    cv2.setNumThreads(0)  # a forked worker would wait forever for OpenCV's threads
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    channels = network.architecture.feature_channels
    distillation = Distillation(recipe.teacher, channels) if recipe.teacher else None
    objective = ClipObjective(network.train(), distillation)
    batches = DataLoader(
        Clips(Material.read(folders), recipe),
        recipe.batch_size,
        num_workers=max(1, len(os.sched_getaffinity(0)) - 1),
        pin_memory=device.type == "cuda",
    )
    fit(Optimizer(objective, recipe.learning_rate, device), batches, seconds, save)
    network.cpu().eval()
