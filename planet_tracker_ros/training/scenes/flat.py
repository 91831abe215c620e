"""Scenes without geometry: a still under a moving window, with actors pasted over it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.evaluation.truth import check_frames
from planet_tracker_ros.geometry.boxes import from_corners
from planet_tracker_ros.mot_columns import BOX, FRAME, IDENTITY_OR_NONE
from planet_tracker_ros.text_files import read_sequence_number, read_table, read_text
from planet_tracker_ros.training.scenes.actors import Actor, random_cast
from planet_tracker_ros.training.scenes.randomness import Sway, log_uniform
from planet_tracker_ros.training.scenes.shot import OUT_OF_SIGHT, Shot
from planet_tracker_ros.training.scenes.stills import Stills


@dataclass
class Trajectories:
    """The labels of one video in MOTChallenge's layout."""

    boxes: np.ndarray  # [frames, objects, 4] in image heights; NaN where an object is absent
    rate: float

    @staticmethod
    def read(folder: Path) -> "Trajectories":
        path, info = folder / "gt" / "gt.txt", folder / "seqinfo.ini"
        rows = read_table(path, (FRAME, IDENTITY_OR_NONE, *BOX))
        height, rate = (read_sequence_number(info, name) for name in ("imHeight", "frameRate"))
        stated = "seqlength" in read_text(info).lower()
        check_frames(path, rows[:, 0], int(stated and read_sequence_number(info, "seqLength")))
        rows = rows[rows[:, 1] >= 0]
        _, objects = np.unique(rows[:, 1], return_inverse=True)
        boxes = np.full((int(rows[:, 0].max()), objects.max() + 1, 4), np.nan)
        boxes[rows[:, 0].astype(int) - 1, objects] = _centred(rows[:, 2:6])
        return Trajectories(boxes / height, rate)


class Window:
    """A view that pans, shakes and zooms over a picture."""

    def __init__(
        self, picture: np.ndarray, size: tuple[int, int], rng: np.random.Generator
    ) -> None:
        self.picture, self.size = picture, np.array(size)
        self.extent = np.array(picture.shape[1::-1])
        self.scale = max(self.size / self.extent) * rng.uniform(0.9, 1.5)
        self.pan, self.shake = Sway(rng, 4, 0.15), Sway(rng, 2, 2)
        self.unrest = rng.choice([0, 0.4, 1]) * rng.uniform(0.2, 1, 2)

    def view(self, time: float, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The image, and where the picture's boxes (in its pixels) are in it."""
        x, y, zoom, stretch = self.unrest[0] * self.pan(time)
        scale = self.scale * np.exp(0.2 * zoom + 0.04 * np.array([stretch, -stretch]))
        centre = 0.5 + np.array([0.2 * x, 0.08 * y]) + 0.01 * self.unrest[1] * self.shake(time)
        origin = centre * self.size - scale * self.extent / 2
        matrix = np.column_stack([np.diag(scale), origin + (scale - 1) / 2])
        image = cv2.warpAffine(
            self.picture, matrix, tuple(self.size), borderMode=cv2.BORDER_REFLECT
        )
        return image, (boxes * np.tile(scale, 2) + [*origin, 0, 0]) / np.tile(self.size, 2)


class StillScene:
    """A still's own labelled objects, with a few actors passing in front of them."""

    def __init__(self, stills: Stills, rng: np.random.Generator, size: tuple[int, int], most: int):
        index = rng.integers(len(stills.images))
        self.window = Window(stills.images[index], size, rng)
        boxes = _centred(stills.boxes[index])
        self.fixed = rng.permutation(boxes[boxes[:, 2:].min(1) > 8])[: most - 3]
        self.passers = random_cast(stills, rng, int(rng.integers(1, 4)), people=0.6)
        self.actors: list[Actor | None] = [*[None] * len(self.fixed), *self.passers]
        self.targets = len(self.actors)
        self.heights = [log_uniform(rng, 0.15, 0.8) * self.window.extent[1] for _ in self.passers]
        self.paths = [Sway(rng, 3, log_uniform(rng, 0.03, 0.2)) for _ in self.passers]

    def shot(self, time: float) -> Shot:
        boxes, facings = list(self.fixed), np.zeros(self.targets)
        for actor, height, path in zip(self.passers, self.heights, self.paths, strict=True):
            x, y, facings[len(boxes)] = path(time)
            width = height * actor.aspect(6 * time, facings[len(boxes)])
            boxes.append([*(self.window.extent * (0.5 + 0.3 * x, 0.55 + 0.12 * y)), width, height])
        image, placed = self.window.view(time, np.array(boxes))
        order = -np.arange(self.targets, dtype=float)
        return Shot(image, placed, order, np.full(self.targets, 6 * time), facings)


class TrajectoryScene:
    """People who move as real, labelled people did."""

    def __init__(
        self,
        stills: Stills,
        rng: np.random.Generator,
        size: tuple[int, int],
        most: int,
        duration: float,
        video: Trajectories,
    ) -> None:
        self.rate = video.rate * rng.uniform(0.5, 1)
        length = int(duration * self.rate) + 2
        start = rng.integers(max(1, len(video.boxes) - length))
        boxes = video.boxes[start : start + length]
        present = np.flatnonzero(np.isfinite(boxes[..., 0]).any(0))
        boxes = boxes[:, rng.permutation(present)[:most]]
        self.window = Window(stills.any_image(rng), size, rng)
        scale = self.window.extent[0] * rng.uniform(0.35, 0.7)
        middle = np.nanmean(video.boxes[..., :2], axis=(0, 1))
        self.boxes = (boxes - [*middle, 0, 0]) * scale + [*(self.window.extent / 2), 0, 0]
        self.targets = boxes.shape[1]
        self.actors: list[Actor | None] = [*random_cast(stills, rng, self.targets, people=1)]
        self.turns = Sway(rng, self.targets, 0.15)

    def shot(self, time: float) -> Shot:
        frame = min(time * self.rate, len(self.boxes) - 1.001)
        before, after = self.boxes[int(frame) : int(frame) + 2]
        image, boxes = self.window.view(time, before + (after - before) * (frame % 1))
        boxes = np.where(np.isfinite(boxes), boxes, OUT_OF_SIGHT)
        facings = 2 * self.turns(time)
        return Shot(image, boxes, -boxes[:, 1] - boxes[:, 3] / 2, 6 * time + facings, facings)


def _centred(boxes: np.ndarray) -> np.ndarray:
    """From (left, top, width, height)."""
    return from_corners(np.column_stack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]))
