"""Actors' shapes in 3D. A solid one is a cuboid, with a narrower one as its upper half."""

from typing import NamedTuple

import numpy as np

from planet_tracker_ros.training.scenes.actors import Actor
from planet_tracker_ros.training.scenes.randomness import log_uniform

CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


class Body(NamedTuple):
    length: float  # along its heading
    breadth: float
    height: float
    top: float = 1.0  # the upper half's share of the length
    solid: bool = False  # otherwise it is a board that faces the camera


def random_body(actor: Actor, rng: np.random.Generator) -> Body:
    aspect = actor.aspect(0, 0)
    if actor.kind == "vehicle":
        if rng.random() < 0.12:  # a van, a lorry or a bus
            height = rng.uniform(1.9, 3.3)
            return Body(height * rng.uniform(2.2, 3.3), rng.uniform(1.9, 2.5), height, 0.9, True)
        length, breadth, height = rng.normal([4.2, 1.75, 1.5], [0.4, 0.08, 0.1])
        return Body(length, breadth, height, rng.uniform(0.5, 0.8), True)
    if actor.kind == "thing":
        height = log_uniform(rng, 0.5, 2.5) / max(1, aspect) ** 0.5
        if rng.random() < 0.8:
            side = 0.8 * height * aspect
            return Body(side, side * rng.uniform(0.6, 1.1), height, solid=True)
    elif actor.kind == "person":
        height = rng.normal(1.7, 0.12)
    else:
        height = min(rng.uniform(1, 7), rng.uniform(0.5, 1.5) / aspect)
    width = height * aspect
    return Body(0.02 + max(0, rng.uniform(-0.2, 0.6)) * min(width, height), 2 * width, height)


def outlines(halves: np.ndarray, tops: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """The corners [N, 8, 3] of bodies around their centres, from half their sizes [N, 3]."""
    corners = CORNERS * halves[:, None]
    corners[:, CORNERS[:, 2] > 0, 0] *= tops[:, None]
    return turned(corners, headings[:, None])


def ray_lengths(
    origins: np.ndarray, rays: np.ndarray, halves: np.ndarray, tops: np.ndarray
) -> np.ndarray:
    """How far each ray [R, 3] goes until it enters its body, all in that body's own frame."""
    slopes = np.where(np.abs(rays) > 1e-6, rays, 1e-6)
    cabins = halves * np.column_stack([tops, np.ones((len(tops), 2))])
    whole, cabin = (((-np.sign(slopes) * h - origins) / slopes).max(1) for h in (halves, cabins))
    misses_cabin = ((np.sign(slopes) * cabins - origins) / slopes).min(1) < cabin
    bonnet = -origins[:, 2] / slopes[:, 2]
    upper = np.where((rays[:, 2] < 0) & (misses_cabin | (bonnet < cabin)), bonnet, cabin)
    return np.where(origins[:, 2] + whole * rays[:, 2] > 0, upper, whole)


def turned(vectors: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Vectors [..., 3], turned about z."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos * x - sin * y, sin * x + cos * y, z], -1)
