"""Point maps: x, y, z and validity for each cell of the image, as [4, height, width].

The origin is the camera, z is the world's up and x is the camera's heading. So a point map does
not depend on where the world's origin is, or on which way its axes point.
"""

from typing import Any, NamedTuple

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.pose import Pose

POINT_MAP_STRIDE = 4
# Any flatter, and a small error in pitch is most of the range.
LEAST_DESCENT = float(np.tan(np.radians(1)))
FARTHEST = 1e9  # metres; beyond it, a depth stands for infinity
# Stands in for an unknown pose: the optical frame of a level camera.
LEVEL_CAMERA = Pose(np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]))


class Ranging(NamedTuple):
    """All that a point map is made of, as NumPy's arrays or PyTorch's tensors."""

    rays: Any  # [3, height, width], in the optical frame
    turn: Any  # [3, 3], from there to the point map's frame
    depth: Any  # [height, width], in metres along the optical axis; zero is invalid
    clearance: Any  # [1]: the camera's height above the ground, or zero to go by the depth

    def point_map(self, library: Any = np) -> Any:
        """`library` is numpy or torch. Rays near or above the horizon meet no ground."""
        rays = (self.turn[:, :, None, None] * self.rays).sum(1)
        x, y, z = rays[0], rays[1], rays[2]
        descends = z < -LEAST_DESCENT * library.sqrt(x * x + y * y)
        depth = self.depth + descends * self.clearance / library.where(descends, -z, 1.0)
        valid = (depth > 0) & (depth < FARTHEST)
        parts = [rays * library.where(valid, depth, 0.0), valid * library.ones_like(rays[:1])]
        return library.concatenate(parts)


def empty_point_map(size: tuple[int, int]) -> np.ndarray:
    return np.zeros((4, size[1], size[0]), np.float32)


def depth_ranging(depth: np.ndarray, camera: Camera, pose: Pose, size: tuple[int, int]) -> Ranging:
    """`depth` is aligned with the image, and of any size."""
    cells = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT).astype(np.float32)
    rays = ray_grid(camera, size)
    return Ranging(rays, _upright(pose), cells * rays[2], np.zeros(1, np.float32))


def ground_ranging(clearance: float, camera: Camera, pose: Pose, size: tuple[int, int]) -> Ranging:
    """With no clearance, no cell is valid."""
    cells = np.zeros(size[::-1], np.float32)
    return Ranging(ray_grid(camera, size), _upright(pose), cells, np.full(1, clearance, np.float32))


def _upright(pose: Pose) -> np.ndarray:
    right = pose.rotation[:, 0]
    heading = np.arctan2(right[0], -right[1])
    cos, sin = np.cos(heading), np.sin(heading)
    return (np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ pose.rotation).astype(np.float32)
