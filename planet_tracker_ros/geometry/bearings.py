"""Carries boxes from one view into the next, through the camera's own motion.

A box is held as a direction and two angles, which stay meaningful behind the camera.
"""

import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.kalman import Filters, diagonal
from planet_tracker_ros.geometry.pose import Pose

# For the direction's x, y and z (in object sizes), then the log width and the log height.
FADING = np.array([4.0, 2.0, 4.0, 0.4, 1.0])
NOISE = np.array([0.03, 0.03, 0.03, 0.06, 0.03])
JITTER = np.array([0.12, 0.12, 0.12, 0.15, 0.06])
AGILITY = np.array([0.7, 0.3, 0.7, 0.1, 0.1])
FIRST_SPEED = np.array([1.5, 0.5, 1.5, 0.2, 0.2])
WIDEST_COSINE = 0.1  # directions further off the axis are drawn in to this
LOG_ANGLES = (-8.0, 2.0)


class Bearings:
    def __init__(self, count: int) -> None:
        self.filters = Filters(count, FADING)
        self.filters.values[:, 2] = 1

    def start(self, rows: np.ndarray, boxes: np.ndarray, camera: Camera) -> None:
        values = _from_boxes(boxes, camera)
        scales = _scales(values)
        self.filters.start(rows, values, diagonal(NOISE * scales), FIRST_SPEED * scales)

    def correct(self, rows: np.ndarray, boxes: np.ndarray, camera: Camera) -> None:
        values = _from_boxes(boxes, camera)
        self.filters.correct(rows, values, diagonal(NOISE * _scales(values)))

    def predict(self, rows: np.ndarray, seconds: float, motion: Pose, ranges: np.ndarray) -> None:
        """`motion` takes the last optical frame to this one. An infinite range only rotates."""
        filters = self.filters
        scales = _scales(filters.values[rows])
        filters.predict(rows, seconds, JITTER * scales, AGILITY * scales)
        moved = _unit(filters.values[rows, :3]) @ motion.rotation.T
        moved += motion.translation / ranges[:, None]
        recession = np.linalg.norm(moved, axis=1, keepdims=True).clip(min=1e-3)
        filters.values[rows, :3] = moved / recession
        filters.values[rows, 3:] = (filters.values[rows, 3:] - np.log(recession)).clip(*LOG_ANGLES)
        for vectors in (filters.velocities, filters.drifts):
            vectors[rows, :3] = vectors[rows, :3] @ motion.rotation.T

    def boxes(self, camera: Camera) -> np.ndarray:
        return _to_boxes(self.filters.values, camera)

    def drifts(self, camera: Camera) -> np.ndarray:
        """How far each box's centre has coasted since it was last seen."""
        seen = _to_boxes(self.filters.values - self.filters.drifts, camera)
        return (self.boxes(camera) - seen)[:, :2]

    def spreads(self) -> np.ndarray:
        """The deviation of each box's centre, in box sizes."""
        return np.sqrt(self.filters.variances[:, 0]) / _scales(self.filters.values)[:, 0]


def _from_boxes(boxes: np.ndarray, camera: Camera) -> np.ndarray:
    directions = _unit(camera.rays(boxes[:, :2]))
    angles = boxes[:, 2:] / camera.scales(np.maximum(directions, [-1, -1, WIDEST_COSINE]))
    return np.hstack([directions, np.log(angles.clip(*np.exp(LOG_ANGLES)))])


def _to_boxes(values: np.ndarray, camera: Camera) -> np.ndarray:
    directions = _unit(values[:, :3])
    # Whatever is behind the camera goes to the nearer side, far outside the image.
    aside = directions[:, 2] < WIDEST_COSINE
    directions[aside, :2] = _unit(directions[aside, :2] + [1e-6, 0])
    directions[aside, 2] = WIDEST_COSINE
    centres = camera.project(directions)
    centres[aside] = Camera(camera.focal, camera.centre).project(directions[aside])
    return np.hstack([centres, np.exp(values[:, 3:]) * camera.scales(directions)])


def _scales(values: np.ndarray) -> np.ndarray:
    scales = np.ones_like(values)
    scales[:, :3] = np.exp(values[:, 3:].mean(1, keepdims=True))
    return scales


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.sqrt(np.maximum((vectors * vectors).sum(1, keepdims=True), 1e-24))
