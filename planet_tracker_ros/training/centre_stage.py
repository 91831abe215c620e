"""Trains anchored localization alone. It is small, so it can go over stored queries many times."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.box_ops import clip_to_image
from planet_tracker_ros.network.localization import AnchoredLocalization
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.training.clip_objective import ClipObjective
from planet_tracker_ros.training.clips import Clip, batch_of, make_clip
from planet_tracker_ros.training.losses import box_fits, centre_losses, on_their_objects
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.run import Batches, Run, loader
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


def train_centres(run: Run, folders: Sequence[Path], seconds: float) -> None:
    network = run.network
    if not isinstance(network.localization, AnchoredLocalization):
        raise TrackerError("the centres stage is only for anchored localization")
    examples = gather(
        network, Material.read(folders), run.recipe, GATHERING * seconds, run.team.rank
    )
    logger.info("%d queries to learn from", len(examples.boxes))

    def draw(rng: np.random.Generator) -> Examples:
        rows = torch.from_numpy(rng.integers(len(examples.boxes), size=BATCH_SIZE))
        return Examples(*(part[rows] for part in examples))

    objective = CentreObjective(network.localization)
    run.fit("centres", objective, draw, (1 - GATHERING) * seconds, rate=2, on_cpu=True)


def gather(
    network: TrackerNetwork, material: Material, recipe: Recipe, seconds: float, rank: int = 0
) -> Examples:
    make = partial(make_clip, material, replace(recipe, clip_length=2, spatial=True))
    clips = loader(Batches(partial(batch_of, make, 4), [recipe.seed, rank]))
    found: list[Examples] = []
    end, count = time.monotonic() + seconds, 0
    for clip in clips:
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
    frames, _ = objective.encode(clip.images[:, :-1], clip.point_maps)
    rollout = objective.roll_out(frames, clip)
    on_object = on_their_objects(box_fits(rollout, clip), rollout, clip)
    for t, weights in enumerate(on_object.unbind(1)):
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
