"""Moves a depth image or a cloud into the colour camera's view."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.pose import Pose

MOST_CELLS = 320  # along a side; the point map has fewer


def register_depth(depth: np.ndarray, source: Camera, target: Camera, offset: Pose) -> np.ndarray:
    """`offset` takes the depth camera's frame to the colour camera's."""
    width = min(MOST_CELLS, depth.shape[1])
    size = width, max(1, width * depth.shape[0] // depth.shape[1])
    depth = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    points = offset.apply((ray_grid(source, size) * depth)[:, depth > 0].T)
    # Cells twice as large as the points' spacing leave no gaps between them.
    shape = (
        np.ceil(np.array(size) * source.focal / target.focal / 2).clip(1, MOST_CELLS).astype(int)
    )
    return depth_image(points, target, (shape[0], shape[1]))


def depth_image(points: np.ndarray, camera: Camera, size: tuple[int, int]) -> np.ndarray:
    """Points [N, 3] in the optical frame to the nearest depth in each cell, or 0."""
    points = points[points[:, 2] > 0].astype(float)
    cells = np.floor(camera.project(points) * size)
    inside = ((cells >= 0) & (cells < size)).all(1)
    (x, y), depths = cells[inside].astype(int).T, points[inside, 2]
    image, far_to_near = np.zeros(size[::-1], np.float32), np.argsort(-depths)
    image[y[far_to_near], x[far_to_near]] = depths[far_to_near]
    return image
