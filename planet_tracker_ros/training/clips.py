"""Short clips as fixed-shape tensors. Slot i and proposal i both belong to object i."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import default_collate

from planet_tracker_ros.geometry import point_map
from planet_tracker_ros.geometry.boxes import clip_to_image
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.scenes.footage import Material, Take, random_footage
from planet_tracker_ros.training.scenes.randomness import log_uniform
from planet_tracker_ros.training.scenes.shot import OUT_OF_SIGHT

FALSE_PROPOSALS = 6


class Clip(NamedTuple):
    """T frames of N objects and M proposals."""

    images: Tensor  # [T + 1, H, W, 3]; the last is a line-up of the same objects
    point_maps: Tensor  # [T, 4, h, w]
    optics: Tensor  # [3]
    boxes: Tensor  # [T + 1, N, 4]
    visibility: Tensor  # [T + 1, N]
    centres: Tensor  # [T, N, 3]: image x, image y and range, or range 0
    looks: Tensor  # [N], equal for objects that look exactly alike, in any clip
    motions: Tensor  # [T, N, 4]: a motion filter's noisy guess of the move and the log growth
    spreads: Tensor  # [T, N], that guess's stated deviation in box sizes
    blends: Tensor  # [T, N], the proposal's share in a re-seeded box
    proposals: Tensor  # [T, M, 4]
    proposal_logits: Tensor  # [T, M]
    proposed: Tensor  # [T, M]
    labels: Tensor  # [N]; these two are only for a network with classes
    ignored: Tensor  # [T + 1, K, 4]: boxes that are neither object nor background


def batch_of(
    make: Callable[[np.random.Generator], Clip], size: int, rng: np.random.Generator
) -> Clip:
    return default_collate([make(rng) for _ in range(size)])


def as_clip(*parts: np.ndarray) -> Clip:
    return Clip(*(torch.from_numpy(p.astype(np.float32) if p.dtype == float else p) for p in parts))


def following(boxes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """A clip's motions, spreads and blends, from its true boxes [T, N, 4]."""
    return *_guess_motion(boxes, rng), rng.uniform(0.3, 1.3, boxes.shape[:2]).clip(max=1)


def detector_runs(length: int, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(length) < rng.choice([0.1, 0.3, 0.9])) | (np.arange(length) == 0)


def make_clip(material: Material, recipe: Recipe, rng: np.random.Generator) -> Clip:
    size, most, length = recipe.image_size, recipe.objects, recipe.clip_length
    interval = log_uniform(rng, 1 / 30, 1 / 5)
    times = np.cumsum(interval * rng.choice([1, 2], length, p=[0.9, 0.1])) - interval
    footage = random_footage(material, rng, size, most, times[-1], recipe.spatial)
    takes = [footage.take(time) for time in times]
    line_up_boxes, line_up = footage.line_up(material.stills.any_patch(rng, size))
    count, actors, space = footage.scene.targets, footage.scene.actors, takes[0].shot.space

    boxes = np.tile(OUT_OF_SIGHT, (length + 1, most, 1))
    boxes[:, :count] = [each[:count] for each in [*(t.shot.boxes for t in takes), line_up_boxes]]
    pictures = [*(take.picture for take in takes), line_up]
    visibility, centres = np.zeros((length + 1, most)), np.zeros((length, most, 3))
    visibility[:, :count] = [picture.visibility[:count] for picture in pictures]
    if footage.geometry != "none":
        centres[:, :count] = [_centres(take)[:count] for take in takes]
    looks = np.arange(most)
    looks[:count] = [
        i if actor is None else actors.index(actor) for i, actor in enumerate(actors[:count])
    ]

    proposals, logits, proposed = map(
        np.array, zip(*(_proposals(t, count, most) for t in takes), strict=True)
    )
    return as_clip(
        np.array([picture.image for picture in pictures]),
        np.array([_point_map(take, footage.geometry, rng) for take in takes]),
        np.array([*(space.camera.focal if space else (1, 1)), footage.geometry == "ground"], float),
        boxes,
        visibility,
        centres,
        looks + rng.integers(2**40),
        *following(boxes[:length], rng),
        proposals,
        logits,
        proposed & detector_runs(length, rng)[:, None],
        np.zeros(most, int),
        np.zeros((length + 1, 0, 4)),
    )


def _centres(take: Take) -> np.ndarray:
    space = take.shot.space
    assert space is not None
    local = space.pose.inverse().apply(space.centres)
    return np.column_stack([space.camera.project(local).clip(-3, 3), np.linalg.norm(local, axis=1)])


def _point_map(take: Take, geometry: str, rng: np.random.Generator) -> np.ndarray:
    space, size = take.shot.space, take.picture.owners.shape[::-1]
    if space is None or geometry == "none" or rng.random() < 0.03:
        return point_map.empty_point_map(size)
    if take.depth is None:
        return point_map.ground_ranging(
            space.pose.translation[2], space.camera, space.pose, size
        ).point_map()
    return point_map.depth_ranging(take.depth, space.camera, space.pose, size).point_map()


def _proposals(take: Take, count: int, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    found = take.detections
    false = (
        count + np.argsort(np.where(found.found, -found.logits, np.inf)[count:])[:FALSE_PROPOSALS]
    )
    source, target = np.r_[:count, false], np.r_[:count, most : most + len(false)]
    rows = np.zeros((most + FALSE_PROPOSALS, 6))
    rows[target] = np.column_stack([found.boxes, found.logits, found.found])[source]
    return rows[:, :4], rows[:, 4], rows[:, 5] > 0


def _guess_motion(boxes: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Stand in for the motion filter, which knows some of each move and no change of shape."""
    length, count = boxes.shape[:2]
    before = np.concatenate([boxes[:1], boxes[:-1]])
    present = (boxes != OUT_OF_SIGHT).any(-1) & (before != OUT_OF_SIGHT).any(-1)
    move = (boxes - before)[..., :2] * present[..., None]
    growth = np.log(boxes[..., 3:] / before[..., 3:]) * present[..., None]
    known = rng.uniform(-0.3, 1.6, (count, 1)).clip(0, 1) * (rng.random() < 0.85)
    size = clip_to_image(boxes)[..., 2:].clip(min=0.01)
    # A new track's filter has no velocity; still, most moves stay within the search.
    unknown = np.clip((1 - known) * move, -0.55 * size, 0.55 * size)
    noise = log_uniform(rng, 0.01, 0.12) * rng.lognormal(0, 0.5, (count, 1))
    error = noise * rng.standard_t(4, (length, count, 4)).clip(-4, 4) * [1, 0.5, 0.25, 0.25]
    guess = np.concatenate(
        [move - unknown + error[..., :2] * size, known * growth + error[..., 2:]], -1
    )
    typical = np.sqrt((((guess[..., :2] - move) / size) ** 2).mean((0, 2)))
    return guess, (0.02 + typical) * rng.lognormal(0, 0.6, count) * np.ones((length, 1))
