"""Point maps: x, y, z and validity for each cell of the image, as [4, height, width].

The origin is the camera, z is the world's up and x is the camera's heading. So a point map does
not depend on where the world's origin is, or on which way its axes point.
"""

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.pose import Pose

POINT_MAP_STRIDE = 4
# Any flatter, and a small error in pitch is most of the range.
LEAST_DESCENT = np.tan(np.radians(1))
# Stands in for an unknown pose: the optical frame of a level camera.
LEVEL_CAMERA = Pose(np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]))


def empty_point_map(size: tuple[int, int]) -> np.ndarray:
    return np.zeros((4, size[1], size[0]), np.float32)


def depth_point_map(
    depth: np.ndarray, camera: Camera, pose: Pose, size: tuple[int, int]
) -> np.ndarray:
    """From depth along the optical axis, in metres and aligned with the image. Zero is invalid."""
    cells = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return _along_rays(upright_rays(camera, pose, size), cells)


def ground_point_map(
    ground_height: float, camera: Camera, pose: Pose, size: tuple[int, int]
) -> np.ndarray:
    """From where each ray meets the ground. Rays near or above the horizon are invalid."""
    rays = upright_rays(camera, pose, size)
    clearance = np.float32(pose.translation[2] - ground_height)
    descends = rays[2] < -LEAST_DESCENT * np.hypot(rays[0], rays[1])
    return _along_rays(rays, np.where(descends, clearance / np.where(descends, -rays[2], 1), 0))


def upright_rays(camera: Camera, pose: Pose, size: tuple[int, int]) -> np.ndarray:
    right = pose.rotation[:, 0]
    heading = np.arctan2(right[0], -right[1])
    cos, sin = np.cos(heading), np.sin(heading)
    rotation = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ pose.rotation
    return np.einsum("ij,jhw->ihw", rotation.astype(np.float32), ray_grid(camera, size))


def _along_rays(rays: np.ndarray, depth: np.ndarray) -> np.ndarray:
    valid = np.isfinite(depth) & (depth > 0)
    return np.concatenate([rays * np.where(valid, depth, 0), valid[None]], dtype=np.float32)
