"""A drawn pedestrian. Unlike a cut-out, its limbs swing and it has a front, a side and a back."""

import math

import cv2
import numpy as np

from planet_tracker_ros.training.scenes.randomness import clothing_colour
from planet_tracker_ros.training.scenes.stills import Stills

HEIGHT = 112  # pixels
Colour = tuple[float, ...]
# Two ends as (x, y) and a thickness, all in body heights, then a colour.
Stroke = tuple[float, float, float, float, float, Colour]


class Walker:
    kind = "person"

    def __init__(self, stills: Stills, rng: np.random.Generator) -> None:
        self.top, self.trousers, self.shoes, extra, bag = (
            (*clothing_colour(rng), 255.0) for _ in range(5)
        )
        self.skin = (*(np.array([225, 175, 150]) * rng.uniform(0.3, 1)), 255.0)
        self.hair = (*(np.array([150, 120, 90]) * rng.uniform(0.1, 1) ** 2), 255.0)
        self.sleeve = self.skin if rng.random() < 0.25 else self.top
        self.shin = self.skin if rng.random() < 0.15 else self.trousers
        self.shirt = extra if rng.random() < 0.3 else self.top
        self.bag = bag if rng.random() < 0.3 else None
        self.build, self.hem = rng.uniform(0.9, 1.3), rng.uniform(0.44, 0.58)
        self.step = rng.uniform(0.08, 0.2)
        folds = stills.any_patch(rng, (2 * HEIGHT, HEIGHT)).mean(-1, dtype=np.float32)
        grey = 128 + (folds - folds.mean()) * rng.uniform(8, 35) / (folds.std() + 1)
        self.folds = np.dstack([grey, grey, grey, np.full_like(grey, 128)]).clip(0, 255)
        self.folds = self.folds.astype(np.uint8)

    def aspect(self, stride: float, facing: float) -> float:
        left, right = _extent(self._strokes(stride, facing))
        return right - left

    def sprite(self, stride: float, facing: float) -> np.ndarray:
        strokes = self._strokes(stride, facing)
        left, right = _extent(strokes)
        canvas = np.zeros((HEIGHT, round((right - left) * HEIGHT), 4), np.uint8)
        for x0, y0, x1, y1, thickness, colour in strokes:
            start = (round((x0 - left) * HEIGHT), round(y0 * HEIGHT))
            end = (round((x1 - left) * HEIGHT), round(y1 * HEIGHT))
            cv2.line(canvas, start, end, colour, round(thickness * HEIGHT))
        shift = round(HEIGHT * (0.8 + left + 0.1 * math.sin(facing)))
        folds = self.folds[:, shift : shift + canvas.shape[1]]
        return cv2.blur(cv2.multiply(canvas, folds, scale=1 / 128), (2, 2))

    def _strokes(self, stride: float, facing: float) -> list[Stroke]:
        """Back to front. At facing 0 the walker comes towards the camera."""
        ahead, across = math.sin(facing), math.cos(facing)
        limb, sway = 0.075 * self.build, self.step * math.sin(stride) * ahead
        legs: list[Stroke] = []
        arms: list[Stroke] = []
        for side in (-1, 1):
            hip, shoulder = side * 0.045 * across, side * 0.095 * self.build * across
            lift = 0.04 * max(0, side * math.cos(stride))
            knee = hip + 0.6 * side * sway + lift * ahead
            foot = hip + side * sway
            sole = 0.97 - lift
            elbow, hand = 1.15 * shoulder - 0.4 * side * sway, 1.2 * shoulder - 0.7 * side * sway
            legs += [
                (knee, 0.73, foot, sole - 0.02, 0.8 * limb, self.shin),
                (hip, 0.5, knee, 0.73, 1.15 * limb, self.trousers),
                (foot, sole, foot + 0.05 * ahead, sole, 0.05, self.shoes),
            ]
            arms += [
                (elbow, 0.37, hand, 0.5, 0.55 * limb, self.sleeve),
                (shoulder, 0.2, elbow, 0.37, 0.7 * limb, self.top),
                (hand, 0.51, hand, 0.53, 0.04, self.skin),
            ]
        chest = 0.04 * self.build * across
        body: list[Stroke] = [
            (x, 0.22, x, self.hem, 0.14 * self.build, self.top) for x in (-chest, chest)
        ]
        body.append((0, 0.055, 0, 0.09, 0.1, self.hair))
        if across > -0.4:
            body.append((0.02 * ahead, 0.08, 0.02 * ahead, 0.12, 0.065, self.skin))
            body.append((0.06 * ahead, 0.2, 0.06 * ahead, 0.46, 0.05, self.shirt))
        if self.bag is not None:
            pack = (-0.1 * ahead, 0.26, -0.1 * ahead, 0.38, 0.14, self.bag)
            body.insert(len(body) if across < 0 else 0, pack)
        return legs + arms[:3] + body + arms[3:]


def _extent(strokes: list[Stroke]) -> tuple[float, float]:
    return (
        min(min(x0, x1) - thickness / 2 for x0, _, x1, _, thickness, _ in strokes),
        max(max(x0, x1) + thickness / 2 for x0, _, x1, _, thickness, _ in strokes),
    )
