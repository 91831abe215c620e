"""How the camera turned between two images, for when there is no pose."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.resizing import fitted_size, resize

PIXELS = 256 * 192
LATTICE = np.stack(
    np.meshgrid(np.linspace(0.06, 0.94, 11), np.linspace(0.06, 0.94, 8)), -1
).reshape(-1, 2)
FEWEST_AGREEING = 12
TOLERANCE = 1.0  # pixels


def thumbnail(image: np.ndarray) -> np.ndarray:
    size = fitted_size((image.shape[1], image.shape[0]), PIXELS)
    return resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size)


def turn_between(before: np.ndarray, now: np.ndarray, objects: np.ndarray, camera: Camera) -> Pose:
    """Takes the first thumbnail's optical frame to the second's, by the flow outside `objects`.

    If too little of the background agrees, the camera is taken to be still.
    """
    covered = (np.abs(LATTICE[:, None] - objects[:, :2]) < objects[:, 2:] / 2).all(-1).any(-1)
    if before.shape != now.shape or (~covered).sum() < FEWEST_AGREEING:
        return Pose()
    size = before.shape[::-1]
    starts = (LATTICE[~covered] * size).astype(np.float32)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before, now, starts, starts.copy(), winSize=(13, 13), maxLevel=4
    )
    starts, ends = starts[found[:, 0] > 0], ends[found[:, 0] > 0]
    if len(starts) < FEWEST_AGREEING:
        return Pose()
    _, agreeing = cv2.estimateAffinePartial2D(
        starts, ends, ransacReprojThreshold=TOLERANCE, maxIters=200
    )
    if agreeing.sum() < FEWEST_AGREEING:
        return Pose()
    rays = (camera.rays(points[agreeing[:, 0] > 0] / size) for points in (ends, starts))
    after, earlier = (r / np.linalg.norm(r, axis=1, keepdims=True) for r in rays)
    # Kabsch's method, which takes SciPy five times as long.
    left, _, right = np.linalg.svd(after.T @ earlier)
    return Pose(left * [1, 1, np.linalg.det(left @ right)] @ right)
