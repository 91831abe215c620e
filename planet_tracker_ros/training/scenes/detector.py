"""A simulated detector: it misses, jitters, cuts, merges, duplicates and imagines boxes."""

from dataclasses import dataclass

import numpy as np

from planet_tracker_ros.geometry.boxes import clip_to_image, from_corners, pairwise_iou, to_corners
from planet_tracker_ros.training.scenes.randomness import Sway, log_uniform
from planet_tracker_ros.training.scenes.render import Picture

LOWEST_LOGIT = -3.0
PHANTOMS = 4
DOUBTFUL = 0.2  # share of objects that only half resemble a class, and flicker


@dataclass
class Detections:
    """Row i < targets is the box of target i. The rest are false."""

    boxes: np.ndarray
    logits: np.ndarray
    found: np.ndarray


class SimulatedDetector:
    def __init__(self, rng: np.random.Generator, targets: int, size: tuple[int, int]) -> None:
        self.rng, self.targets, self.size = rng, targets, np.array(size)
        self.jitter = log_uniform(rng, 0.012, 0.06)
        self.moods, self.habits = Sway(rng, targets + PHANTOMS, 0.3), Sway(rng, 4 * targets, 0.4)
        self.skill = rng.normal(3.2, 0.6) + rng.normal(0, 0.6, targets)
        self.skill -= rng.uniform(1, 6, targets) * (rng.random(targets) < DOUBTFUL)
        self.miss_rate, self.clutter = rng.choice([0.003, 0.02, 0.1]), rng.uniform(0.1, 1)
        self.completes = rng.uniform(0, 0.8)  # how much of a covered part its boxes include
        self.phantoms = np.hstack(
            [rng.random((PHANTOMS, 2)), rng.uniform(0.03, 0.2, (PHANTOMS, 2))]
        )
        self.phantom_logits = rng.normal(-3.5, 1.5, PHANTOMS)

    def detect(self, boxes: np.ndarray, picture: Picture, time: float) -> Detections:
        rng, count = self.rng, self.targets
        whole, seen = clip_to_image(boxes[:count]), picture.visibility[:count]
        part = picture.visible_boxes[:count]
        pixels = np.sqrt((part[:, 2:] * self.size).prod(1))
        moods = self.moods(time) + rng.normal(0, 0.7, count + PHANTOMS)
        # The image's edge costs less confidence than an occluder does.
        uncovered = seen * boxes[:count, 2:].prod(1) / whole[:, 2:].prod(1).clip(min=1e-9)
        logits = self.skill + 0.7 * moods[:count] - 6 * (1 - uncovered) ** 2 - 3 * (1 - seen) ** 4
        logits -= 4 * (1 - pixels / 22).clip(min=0)
        found = (seen > 0.12) & (pixels > 4) & (rng.random(count) > self.miss_rate)

        completion = (self.completes + rng.normal(0, 0.25, (count, 1))).clip(0, 1)
        spread = self.jitter * (1 + 0.4 * (3 - logits).clip(0, 5))[:, None] * [1.3, 0.7, 1.3, 0.7]
        errors = spread * (
            0.6 * rng.standard_t(4, (count, 4)) + 0.6 * self.habits(time).reshape(-1, 4)
        )
        own = _disturb(part + completion * (whole - part), errors)

        # Beside a neighbour, a detector adds a box around both. Now and then that is all it gives.
        overlap = pairwise_iou(whole, whole) * found * (1 - np.eye(count))
        corners, other = to_corners(own), to_corners(own[overlap.argmax(1)])
        merged = from_corners(
            np.hstack([np.minimum(corners, other)[:, :2], np.maximum(corners, other)[:, 2:]])
        )
        crowded = overlap.max(1) > 0.08
        swallowed = (overlap.max(1) > 0.2) & (rng.random(count) < 0.05)
        copies = _disturb(own, rng.normal(0, 0.22, (count, 4)))
        copies = np.where((crowded & (rng.random(count) < 0.5))[:, None], merged, copies)
        copied = found & (rng.random(count) < self.clutter * np.where(crowded, 0.8, 0.3))
        copy_logits = np.minimum(rng.normal(-2, 1.4, count), logits + 0.5)

        phantoms = _disturb(self.phantoms, rng.normal(0, 0.05, (PHANTOMS, 4)))
        proposals = clip_to_image(
            np.vstack([np.where(swallowed[:, None], merged, own), copies, phantoms])
        )
        logits = np.concatenate([logits, copy_logits, self.phantom_logits + moods[count:]]).clip(
            max=4.5
        )
        found = np.concatenate([found, copied, np.ones(PHANTOMS, bool)]) & (logits > LOWEST_LOGIT)
        return Detections(proposals, logits, found & ((proposals[:, 2:] * self.size).min(1) > 2))


def _disturb(boxes: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Move each edge by a share of the box's size."""
    return from_corners(to_corners(boxes) + errors.clip(-0.45, 0.45) * np.tile(boxes[:, 2:], 2))
