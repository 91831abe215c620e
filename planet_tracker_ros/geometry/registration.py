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
    points = ray_grid(source, size) * depth
    points = offset.apply(points[:, points[2] > 0].T)
    # Cells twice as large as the points' spacing leave no gaps between them.
    shape = (
        np.ceil(np.array(size) * source.focal / target.focal / 2).clip(1, MOST_CELLS).astype(int)
    )
    return depth_image(points, target, (shape[0], shape[1]))


def depth_image(points: np.ndarray, camera: Camera, size: tuple[int, int]) -> np.ndarray:
    """Points [N, 3] in the optical frame to the nearest depth in each cell, or 0."""
    # Column by column, NumPy is several times as fast on so few columns.
    x, y = np.floor(camera.project(np.asfortranarray(points, float)).T * [[size[0]], [size[1]]])
    depths = points[:, 2].astype(np.float32)
    seen = (depths > 0) & (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1])
    image = np.full(size[0] * size[1], np.inf, np.float32)
    np.minimum.at(image, (y * size[0] + x)[seen].astype(int), depths[seen])
    return np.nan_to_num(image, posinf=0).reshape(size[::-1])
