"""Random clips from labelled footage, through a moving window that makes a video of a still."""

from typing import NamedTuple

import cv2
import numpy as np

from planet_tracker_ros.geometry.boxes import area, clip_to_image, from_mot, to_corners
from planet_tracker_ros.geometry.point_map import POINT_MAP_STRIDE, empty_point_map
from planet_tracker_ros.labels.boxes import IGNORED, Labels
from planet_tracker_ros.training.clips import (
    FALSE_PROPOSALS,
    Clip,
    as_clip,
    detector_runs,
    following,
)
from planet_tracker_ros.training.labelled.cutouts import Cutout, cut_out, paste
from planet_tracker_ros.training.labelled.footage import Footage
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.scenes.randomness import log_uniform
from planet_tracker_ros.training.scenes.sensors import ImageSensor
from planet_tracker_ros.training.scenes.shot import OUT_OF_SIGHT

LONGEST_ABSENCE = 6.0  # seconds between a clip and its line-up
GREY = (114, 114, 114)
MOST_IGNORED, MOST_PASTED = 32, 2
ZOOMS = (13 / 16, 9 / 4)  # mostly larger: objects come nearer than they ever did in the footage
SLIVER = 0.25  # an object with less of itself in view counts as background


class Window(NamedTuple):
    """Takes fractions of the source image to fractions of the crop. A negative scale mirrors."""

    scale: np.ndarray
    shift: np.ndarray

    def boxes(self, boxes: np.ndarray) -> np.ndarray:
        return np.hstack(
            [boxes[:, :2] * self.scale + self.shift, boxes[:, 2:] * np.abs(self.scale)]
        )

    def warp(
        self, source: np.ndarray, size: tuple[int, int], flags: int, fill: tuple[int, ...]
    ) -> np.ndarray:
        zoom = self.scale * size / source.shape[1::-1]
        matrix = np.column_stack([np.diag(zoom), self.shift * size + (zoom - 1) / 2])
        return cv2.warpAffine(source, matrix, size, flags=flags, borderValue=fill)


class ClipMaker:
    def __init__(self, footage: list[Footage], recipe: Recipe, length: int, pixels: float) -> None:
        """`pixels` is the area that the tracker resizes images to."""
        self.footage, self.recipe, self.length, self.pixels = footage, recipe, length, pixels
        frames = np.array([len(each.images) for each in footage])
        self.chances = frames / frames.sum()
        self.cutouts = cut_out(footage, np.random.default_rng(recipe.seed))

    def __call__(self, rng: np.random.Generator) -> Clip:
        footage = self.footage[rng.choice(len(self.footage), p=self.chances)]
        numbers, length, most = self._numbers(footage, rng), self.length, self.recipe.objects
        sources = {number: footage.image(number) for number in set(numbers)}
        size = sources[numbers[0]].shape[1::-1]
        labels = [footage.labels_at(number) for number in numbers]
        whole = [from_mot(each.rows[:, 2:], size) for each in labels]
        windows = self._windows(size, whole, len(footage.images) == 1, rng)
        placed = [window.boxes(boxes) for window, boxes in zip(windows, whole, strict=True)]
        identities = _chosen(labels, placed, most, rng)

        boxes, ignored = (
            np.tile(OUT_OF_SIGHT, (length + 1, count, 1)) for count in (most, MOST_IGNORED)
        )
        visibility = np.zeros((length + 1, most))
        centres = np.zeros((length + 1, most, 3))
        classes = np.zeros(most, int)
        for t, (each, found, window) in enumerate(zip(labels, placed, windows, strict=True)):
            shares = _in_view(found)
            ours = np.isin(each.rows[:, 1], identities) & (each.classes != IGNORED) & (shares > 0)
            slots = np.searchsorted(identities, each.rows[ours, 1])
            others = found[~ours & (shares > 0)][:MOST_IGNORED]
            boxes[t, slots] = found[ours]
            classes[slots] = each.classes[ours]
            ignored[t, : len(others)] = others
            visibility[t, slots] = (each.visibility * shares)[ours]
            for slot in slots:
                if (centre := footage.centres.get((numbers[t], int(identities[slot])))) is not None:
                    centres[t, slot] = *(centre[:2] * window.scale + window.shift), centre[2]

        crops = [self._crop(sources[n], window) for n, window in zip(numbers, windows, strict=True)]
        looks = np.append(
            footage.key + identities, -rng.integers(1, 2**40, most - len(identities))
        ).astype(int)
        for slot in range(len(identities), most)[
            : rng.integers(MOST_PASTED + 1) * bool(self.cutouts)
        ]:
            cutout = self.cutouts[rng.integers(len(self.cutouts))]
            classes[slot], looks[slot] = cutout.label, cutout.look
            self._paste(cutout, slot, crops, boxes, visibility, rng)
        sensors = [ImageSensor(rng)] * length + [ImageSensor(rng)]
        images = [sensor.capture(crops[t], 0.1 * t) for t, sensor in enumerate(sensors)]
        rows = most + FALSE_PROPOSALS
        return as_clip(
            np.array(images),
            *self._geometry(footage, numbers[:length], windows, rng),
            boxes,
            visibility,
            centres[:length],
            looks,
            *following(boxes[:length], rng),
            np.zeros((length, rows, 4)),
            np.zeros((length, rows)),
            np.repeat(detector_runs(length, rng)[:, None], rows, 1),
            classes,
            ignored,
        )

    def _paste(
        self,
        cutout: Cutout,
        slot: int,
        crops: list[np.ndarray],
        boxes: np.ndarray,
        visibility: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """It moves steadily in front of everything, and is elsewhere in the line-up."""
        size = cutout.size * self.pixels**0.5 * log_uniform(rng, *ZOOMS) / self.recipe.image_size
        start, step = rng.uniform(0.1, 0.9, 2), rng.normal(0, 0.15, 2) * size.min()
        sprite = np.ascontiguousarray(cutout.sprite[:, :: rng.choice([-1, 1])])
        middles = [*(start + t * step for t in range(self.length)), rng.uniform(0.1, 0.9, 2)]
        for crop, frame, seen, middle in zip(crops, boxes, visibility, middles, strict=True):
            frame[slot] = *middle, *size
            opacity = paste(crop, sprite, frame[slot])
            cells = (to_corners(frame[:slot]).clip(0, 1) * np.tile(crop.shape[1::-1], 2)).astype(
                int
            )
            for other, (left, top, right, bottom) in enumerate(cells):
                if (cover := opacity[top:bottom, left:right]).size:
                    seen[other] *= 1 - cover.mean()
            seen[slot] = _in_view(frame[slot])

    def _numbers(self, footage: Footage, rng: np.random.Generator) -> list[int]:
        """Frames at varied intervals, and one from seconds away as the line-up (Planet 3.5)."""
        count = len(footage.images)
        longest = max(1, round(self.recipe.longest_interval * footage.rate))
        offsets = np.cumsum(
            [0, *rng.integers(1, rng.integers(1, longest + 1) + 1, self.length - 1)]
        )
        start = rng.integers(1, max(1, count - offsets[-1]) + 1)
        away = start + round(rng.uniform(-1, 1) * LONGEST_ABSENCE * footage.rate)
        return np.clip([*(start + offsets), away], 1, count).tolist()

    def _windows(
        self, size: tuple[int, ...], boxes: list[np.ndarray], still: bool, rng: np.random.Generator
    ) -> list[Window]:
        zoom = (self.pixels / np.prod(size)) ** 0.5 * log_uniform(rng, *ZOOMS)
        scale = (
            zoom
            * np.exp(rng.normal(0, 0.05, 2))
            * size
            / self.recipe.image_size
            * [rng.choice([-1, 1]), 1]
        )
        slack = np.abs(0.5 - 0.5 / np.abs(scale)) + 0.04

        def aim(found: np.ndarray) -> np.ndarray:
            on_object = len(found) and rng.random() < 0.75
            spot = (
                rng.choice(found)[:2] + rng.uniform(-0.4, 0.4, 2) / scale
                if on_object
                else rng.random(2)
            )
            return np.clip(spot, 0.5 - slack, 0.5 + slack)

        start, drift = aim(boxes[0]), rng.normal(0, 0.02 if still else 0.005, 2)
        middles = [*(start + t * drift for t in range(self.length)), aim(boxes[-1])]
        return [Window(scale, 0.5 - middle * scale) for middle in middles]

    def _crop(self, image: np.ndarray, window: Window) -> np.ndarray:
        needed = np.abs(window.scale) * self.recipe.image_size
        while (2 * needed <= image.shape[1::-1]).all():
            image = cv2.resize(image, None, fx=0.5, fy=0.5)
        return window.warp(image, self.recipe.image_size, cv2.INTER_LINEAR, GREY)

    def _geometry(
        self, footage: Footage, numbers: list[int], windows: list[Window], rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Point maps and optics. Some clips go without, as some cameras do."""
        width, height = (side // POINT_MAP_STRIDE for side in self.recipe.image_size)
        maps = np.array([empty_point_map((width, height))] * len(numbers))
        optics = np.array([1.0, 1, 0])
        for t, number in enumerate(numbers if rng.random() < 0.8 else ()):
            if found := footage.geometry(number):
                points = np.ascontiguousarray(found[0].transpose(1, 2, 0))
                maps[t] = (
                    windows[t]
                    .warp(points, (width, height), cv2.INTER_NEAREST, (0,) * 4)
                    .transpose(2, 0, 1)
                )
                maps[t, 1] *= np.sign(windows[t].scale[0])
                optics = found[1] * [*np.abs(windows[t].scale), 1]
        return maps, optics


def _in_view(boxes: np.ndarray) -> np.ndarray:
    shares = area(clip_to_image(boxes)) / area(boxes).clip(min=1e-9)
    return shares * (shares > SLIVER)


def _chosen(
    labels: list[Labels], boxes: list[np.ndarray], most: int, rng: np.random.Generator
) -> np.ndarray:
    """The identities that get slots, in order."""
    in_view = (
        each.rows[(_in_view(found) > 0) & (each.classes != IGNORED), 1]
        for each, found in zip(labels, boxes, strict=True)
    )
    return np.sort(rng.permutation(np.unique(np.concatenate(list(in_view))))[:most])
