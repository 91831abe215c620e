"""Moves a depth image into the colour camera's view."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.pose import Pose

WIDTH = 160  # cells; the point map has no more


def register_depth(depth: np.ndarray, source: Camera, target: Camera, offset: Pose) -> np.ndarray:
    """`offset` takes the depth camera's frame to the colour camera's. The nearest surface wins."""
    width = min(2 * WIDTH, depth.shape[1])
    size = width, max(1, width * depth.shape[0] // depth.shape[1])
    depth = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    points = offset.apply((ray_grid(source, size) * depth)[:, depth > 0].T)
    # Cells twice as large as the points' spacing leave no gaps between them.
    shape = np.ceil(np.array(size) * source.focal / target.focal / 2).clip(1, 2 * WIDTH).astype(int)
    cells = np.floor(target.project(points) * shape)
    inside = ((cells >= 0) & (cells < shape)).all(1) & (points[:, 2] > 0)
    (x, y), depths = cells[inside].astype(int).T, points[inside, 2]
    registered, far_to_near = np.zeros(shape[::-1], np.float32), np.argsort(-depths)
    registered[y[far_to_near], x[far_to_near]] = depths[far_to_near]
    return registered
