"""The faults of real cameras and depth sensors."""

from functools import cache

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import ray_grid
from planet_tracker_ros.training.scenes.bodies import ray_lengths, turned
from planet_tracker_ros.training.scenes.randomness import Sway, log_uniform
from planet_tracker_ros.training.scenes.shot import Shot, Space

NOISE_MARGIN = 64


class ImageSensor:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.exposure = rng, Sway(rng, 1, 0.3)
        saturation = rng.uniform(0.5, 1.3) * (rng.random() > 0.04)
        self.colour = saturation * np.eye(3) + (1 - saturation) / 3
        self.colour *= rng.uniform(0.65, 1.2) * rng.uniform(0.93, 1.07, (3, 1))
        self.flicker, self.grain = rng.uniform(0, 0.1), rng.uniform(0, 0.3) ** 1.5
        self.softness = rng.choice([0, 0.5, 0.8, 1.2])
        self.smear = rng.choice([0, 0.4], p=[0.75, 0.25])

    def capture(self, image: np.ndarray, time: float) -> np.ndarray:
        image = cv2.transform(image, self.colour * np.exp(self.flicker * self.exposure(time)))
        if self.rng.random() < self.smear:
            image = cv2.blur(image, (int(self.rng.choice([3, 5, 7])), 1))
        elif self.softness:
            image = cv2.GaussianBlur(image, (3, 3), float(self.softness))
        height, width = image.shape[:2]
        top, left = self.rng.integers(NOISE_MARGIN, size=2)
        noise = _noise(height, width)[top : top + height, left : left + width]
        return cv2.addWeighted(image, 1, noise, self.grain, -128 * self.grain)


class DepthSensor:
    """Stereo-like depth with noise, holes and a limited range, or as sparse as a lidar's."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.noise = log_uniform(rng, 0.002, 0.025)
        self.holes = rng.choice([0, 0.1, 0.3])
        self.limit = rng.choice([0.9, 1.5, 100, 100])  # times the median object's depth
        self.density = log_uniform(rng, 0.06, 0.6) if rng.random() < 0.3 else 1.0
        self.misalignment = rng.choice([0, 0, 0, -1, 1])

    def capture(self, shot: Shot, space: Space, owners: np.ndarray) -> np.ndarray:
        rng, shape = self.rng, owners.shape
        depth = true_depth(shot, space, owners)
        blotches = cv2.resize(rng.random((12, 16, 2), np.float32), shape[::-1])
        depth *= 1 + self.noise * (
            rng.standard_normal(shape, np.float32) + 3 * blotches[..., 0] - 1.5
        )
        valid = (blotches[..., 1] > self.holes) & (depth < self.limit * np.median(shot.depths))
        valid &= rng.random(shape, np.float32) < self.density
        return np.roll(depth * valid, self.misalignment, axis=1)


def true_depth(shot: Shot, space: Space, owners: np.ndarray) -> np.ndarray:
    covered = owners > 0
    actors, headings = owners[covered] - 1, space.headings[owners[covered] - 1]
    rays = ray_grid(space.camera, owners.shape[::-1])[:, covered].T @ space.pose.rotation.T
    origins = turned(space.pose.translation - space.centres, -space.headings)[actors]
    lengths = ray_lengths(
        origins, turned(rays, -headings), space.halves[actors], space.tops[actors]
    )
    # A sprite may reach past its body, where a ray would never arrive.
    middles, reach = shot.depths[actors], np.linalg.norm(space.halves, axis=1)[actors]
    depth = space.depth.astype(np.float32)
    depth[covered] = lengths.clip((middles - reach).clip(min=0.1), middles + reach / 2)
    return depth


@cache
def _noise(height: int, width: int) -> np.ndarray:
    shape = (height + NOISE_MARGIN, width + NOISE_MARGIN, 3)
    return np.random.default_rng(0).normal(128, 40, shape).clip(0, 255).astype(np.uint8)
