"""Trains anchored localization alone. It is small, so it can go over stored queries many times."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.data import DataLoader

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.box_ops import clip_to_image
from planet_tracker_ros.network.localization import AnchoredLocalization
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.training.clip_objective import ClipObjective
from planet_tracker_ros.training.clips import Clip, Clips
from planet_tracker_ros.training.loop import fit
from planet_tracker_ros.training.losses import centre_losses, on_their_objects
from planet_tracker_ros.training.optimizer import Optimizer
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.scenes.footage import Material

GATHERING = 0.65  # share of the time
MOST_EXAMPLES = 250_000  # each takes 7 kB
BATCH_SIZE = 192
DROPOUT = 0.3  # a query alone would tell which example it is
logger = logging.getLogger(__name__)


class Examples(NamedTuple):
    """A row for each query that was on its object: what `locate` takes, then the truth."""

    queries: Tensor
    boxes: Tensor
    cells: Tensor
    points: Tensor
    optics: Tensor
    centres: Tensor
    sizes: Tensor
    weights: Tensor


class CentreObjective(nn.Module):
    def __init__(self, localization: AnchoredLocalization) -> None:
        super().__init__()
        self.localization = localization

    def forward(self, batch: Examples) -> dict[str, Tensor]:
        queries, boxes, cells, points = (part[:, None].float() for part in batch[:4])
        queries = F.dropout(queries, DROPOUT)
        centres = self.localization.locate(queries, boxes, cells, points, batch.optics)[:, 0]
        losses = centre_losses(centres, batch.centres, batch.sizes, batch.weights)
        return {"loss": losses.pop("centre"), **losses}


def train_centres(
    network: TrackerNetwork,
    folders: Sequence[Path],
    recipe: Recipe,
    seconds: float,
    save: Callable[[], None],
) -> None:
    if not isinstance(network.localization, AnchoredLocalization):
        raise TrackerError("the centres stage is only for anchored localization")
    examples = gather(network, Material.read(folders), recipe, GATHERING * seconds)
    logger.info("%d queries to learn from", len(examples.boxes))
    learn(network.localization, examples, recipe, (1 - GATHERING) * seconds, save)


def gather(network: TrackerNetwork, material: Material, recipe: Recipe, seconds: float) -> Examples:
    cv2.setNumThreads(0)  # a forked worker would wait forever for OpenCV's threads
    clips = Clips(material, replace(recipe, clip_length=2, spatial=True, seed=recipe.seed + 1))
    found: list[Examples] = []
    end, count = time.monotonic() + seconds, 0
    for clip in DataLoader(clips, 4, num_workers=max(1, len(os.sched_getaffinity(0)) // 2)):
        for examples in examples_of(network, clip):
            found.append(examples)
            count += len(examples.boxes)
        if time.monotonic() > end or count > MOST_EXAMPLES:
            break
    return Examples(*map(torch.cat, zip(*found, strict=True)))


@torch.no_grad()
def examples_of(network: TrackerNetwork, clip: Clip) -> Iterator[Examples]:
    objective, count = ClipObjective(network, None), clip.boxes.shape[2]
    assert isinstance(network.localization, AnchoredLocalization)
    frames = objective.encode(clip.images[:, :-1], clip.point_maps)
    rollout = objective.roll_out(frames, clip)
    for t, weights in enumerate(on_their_objects(rollout, clip).unbind(1)):
        boxes = clip_to_image(rollout.decoded.boxes[:, t, : 2 * count, -1])
        parts = (
            rollout.decoded.states[:, t, : 2 * count],
            boxes,
            network.appearance(frames[t].appearance, boxes)[1].half(),
            network.localization.read(frames[t].geometry, boxes),
            clip.optics[:, None].expand(-1, 2 * count, -1),
            clip.centres[:, t].repeat(1, 2, 1),
            clip.boxes[:, t, :, 2:].repeat(1, 2, 1),
            weights,
        )
        yield Examples(*(part[weights > 0] for part in parts))


def learn(
    localization: AnchoredLocalization,
    examples: Examples,
    recipe: Recipe,
    seconds: float,
    save: Callable[[], None],
) -> None:
    def batches() -> Iterator[Examples]:
        while True:
            rows = torch.randint(len(examples.boxes), (BATCH_SIZE,))
            yield Examples(*(part[rows] for part in examples))

    optimizer = Optimizer(
        CentreObjective(localization), 2 * recipe.learning_rate, torch.device("cpu")
    )
    fit(optimizer, batches(), seconds, save)
