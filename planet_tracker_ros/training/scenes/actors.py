"""What moves in a scene. An actor draws itself as a tight RGBA sprite with premultiplied colour."""

from typing import Protocol

import cv2
import numpy as np

from planet_tracker_ros.training.scenes.randomness import clothing_colour
from planet_tracker_ros.training.scenes.stills import Stills
from planet_tracker_ros.training.scenes.walker import Walker


class Actor(Protocol):
    kind: str  # person, vehicle, thing or obstacle

    def aspect(self, stride: float, facing: float) -> float:
        """Width over height, at a phase of the gait and an angle to the line of sight."""

    def sprite(self, stride: float, facing: float) -> np.ndarray: ...


class CutOut:
    """A picture that fades into another view of itself as it turns."""

    def __init__(self, views: list[np.ndarray], kind: str, swing: float = 0.0) -> None:
        height, width = views[0].shape[:2]
        self.views = [
            cv2.cvtColor(cv2.resize(view, (width, height)), cv2.COLOR_RGBA2mRGBA) for view in views
        ]
        self.kind, self.swing, self.rest_aspect = kind, swing, width / height

    def aspect(self, stride: float, facing: float) -> float:
        return self.rest_aspect * (1 + self.swing * (np.cos(2 * facing) + 0.4 * np.cos(2 * stride)))

    def sprite(self, stride: float, facing: float) -> np.ndarray:
        turned = float(np.clip(0.5 + 1.5 * np.sin(facing + 0.7), 0, 1))
        return cv2.addWeighted(self.views[0], turned, self.views[-1], 1 - turned, 0)


def random_person(stills: Stills, rng: np.random.Generator) -> Actor:
    kind = rng.random()
    if kind < 0.35:
        return Walker(stills, rng)
    front, back = (stills.figures[index] for index in rng.integers(len(stills.figures), size=2))
    if kind < 0.7:  # two people in the same clothes stand for two poses of one
        outfit = np.array([clothing_colour(rng) for _ in range(2)])
        waist = rng.uniform(0.45, 0.65)
        front, back = (_dress(view, outfit, waist) for view in (front, back))
    else:
        front = cv2.transform(front, _tint(rng))
        back = cv2.flip(front, 1) if rng.random() < 0.7 else front
    height, width = front.shape[:2]
    slim = (min(width, round(height * rng.uniform(0.28, 0.5))), height)
    return CutOut([cv2.resize(front, slim), back], "person", swing=rng.uniform(0, 0.15))


def random_thing(stills: Stills, rng: np.random.Generator, kind: str) -> Actor:
    crops = stills.vehicles if kind == "vehicle" and stills.vehicles else stills.things
    crop = crops[rng.integers(len(crops))]
    scale = 128 / max(crop.shape)
    crop = cv2.resize(crop, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    y, x = (np.abs(np.linspace(-1, 1, side)) ** rng.uniform(2, 6) for side in crop.shape[:2])
    mask = 255 * (y[:, None] + x <= 1.02).astype(np.uint8)
    view = cv2.transform(np.dstack([crop, mask]), _tint(rng))
    views = [view, cv2.flip(view, 1)] if rng.random() < 0.4 else [view]
    return CutOut(views, kind, swing=rng.uniform(0, 0.1))


def random_obstacle(stills: Stills, rng: np.random.Generator) -> Actor:
    """A plain or patterned pole, pillar, board or wall."""
    size = (int(rng.choice([2, 5, 12, 24, 64, 128])), 64)
    pattern = rng.uniform(0.1, 1)
    face = pattern * stills.any_patch(rng, size) + (1 - pattern) * clothing_colour(rng)
    return CutOut([cv2.cvtColor(face.astype(np.uint8), cv2.COLOR_RGB2RGBA)], "obstacle")


def random_cast(
    stills: Stills, rng: np.random.Generator, count: int, people: float, vehicles: float = 0.0
) -> list[Actor]:
    """A share are people, and a share of the rest vehicles. In some casts, several look alike."""
    twins = rng.choice([0, 0.15, 0.5], p=[0.55, 0.3, 0.15])
    cast: list[Actor] = []
    for _ in range(count):
        if cast and rng.random() < twins:
            cast.append(cast[rng.integers(len(cast))])
        elif rng.random() < people:
            cast.append(random_person(stills, rng))
        else:
            cast.append(
                random_thing(stills, rng, "vehicle" if rng.random() < vehicles else "thing")
            )
    return cast


def _tint(rng: np.random.Generator) -> np.ndarray:
    matrix = np.eye(4)
    channels = rng.permutation(3) if rng.random() < 0.3 else np.arange(3)
    matrix[:3] = matrix[channels] * rng.uniform(0.5, 1.15) * rng.uniform(0.9, 1.1, (3, 1))
    return matrix


def _dress(figure: np.ndarray, outfit: np.ndarray, waist: float) -> np.ndarray:
    """Recolour the top and the trousers, keeping the head and the shading."""
    dressed = figure.copy()
    neck, belt = (int(share * len(figure)) for share in (0.16, waist))
    for part, colour in zip((dressed[neck:belt], dressed[belt:]), outfit, strict=True):
        grey = sum(cv2.mean(part, part[..., 3].copy())[:3]) / 3
        contrast = 0.15 + colour.mean() / 400
        matrix = np.eye(4, 5)
        matrix[:3, :3], matrix[:3, 4] = contrast / 3, colour - contrast * grey
        part[:] = cv2.transform(part, matrix)
    return dressed
