"""Objects' centres: measured in the camera's frame, and filtered in the world's, in float64."""

from typing import NamedTuple

import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.kalman import Filters
from planet_tracker_ros.geometry.pose import Pose

FADING = np.array([12.0, 12.0, 12.0])  # seconds
JITTER, AGILITY, FIRST_SPEED = 0.05, 0.5, 2.0  # metres and metres per second
GATE = 3.5
LASTING_NOISE = 1.0  # share of a measurement's covariance
SIDEWAYS_NOISE = 0.06  # in object sizes
VAGUEST_RANGE = 0.5  # a range whose deviation is a larger share of it is no measurement
MAX_UNMEASURED_SECONDS = 0.5  # a visible object then loses its position


class Points(NamedTuple):
    """Centres in the optical frame. Rows without one are zero."""

    centres: np.ndarray  # [N, 3]
    deviations: np.ndarray  # of the range
    sizes: np.ndarray  # [N, 2]: width and height in metres

    @staticmethod
    def lift(centres: np.ndarray, boxes: np.ndarray, camera: Camera, max_range: float) -> "Points":
        """From anchored localization's image points, ranges and deviations."""
        ranges, deviations = centres[:, 2], centres[:, 3]
        valid = (ranges > 0) & (ranges <= max_range) & (deviations < VAGUEST_RANGE * ranges)
        points = np.zeros((len(centres), 3))
        pixels = centres[valid, :2].astype(float)
        rays = camera.rays(pixels)
        points[valid] = rays * (ranges[valid] / np.linalg.norm(rays, axis=1))[:, None]
        valid[valid] = camera.is_valid(pixels, rays)
        return Points(points, deviations + 0.01, boxes[:, 2:] / camera.scales(points)).only(valid)

    def only(self, valid: np.ndarray) -> "Points":
        """With the other rows zero."""
        return Points(*(np.where(valid, part.T, 0).T for part in self))

    def take(self, rows: np.ndarray | slice) -> "Points":
        return Points(*(part[rows] for part in self))

    def covariances(self) -> np.ndarray:
        rays = self.centres / np.linalg.norm(self.centres, axis=1, keepdims=True).clip(min=1e-9)
        along = rays[:, None] * rays[..., None]
        sideways = SIDEWAYS_NOISE * self.sizes.mean(1) + 0.01
        across = (np.eye(3) - along) * sideways[:, None, None] ** 2
        return across + along * (self.deviations**2 + sideways**2)[:, None, None]


class Positions:
    def __init__(self, count: int) -> None:
        self.filters = Filters(count, FADING)
        self.placed = np.zeros(count, bool)
        self.unmeasured = np.zeros(count)  # seconds
        self.sizes, self.noises = np.zeros((count, 2)), np.zeros((count, 3, 3))

    def predict(self, seconds: float) -> None:
        self.unmeasured += seconds
        rows = np.flatnonzero(self.placed)
        if len(rows):
            ones = np.ones((len(rows), 3))
            self.filters.predict(rows, seconds, JITTER * ones, AGILITY * ones)

    def correct(self, rows: np.ndarray, points: Points, pose: Pose) -> None:
        rows, points = rows[points.deviations > 0], points.take(points.deviations > 0)
        centres = pose.apply(points.centres)
        noise = pose.rotation @ points.covariances() @ pose.rotation.T
        old, new = self.placed[rows], ~self.placed[rows]
        self.filters.correct(rows[old], centres[old], noise[old], GATE)
        if new.any():
            speeds = np.full((new.sum(), 3), FIRST_SPEED)
            self.filters.start(rows[new], centres[new], noise[new], speeds)
        pull = np.where(old, 0.2, 1)[:, None]
        self.sizes[rows] += pull * (points.sizes - self.sizes[rows])
        self.noises[rows] += pull[..., None] * (noise - self.noises[rows])
        self.placed[rows], self.unmeasured[rows] = True, 0

    def withdraw_stale(self, rows: np.ndarray) -> None:
        """Of objects that are in view. A hidden one keeps its position, marked as a prediction."""
        self.placed[rows] &= self.unmeasured[rows] <= MAX_UNMEASURED_SECONDS

    def move(self, shift: Pose) -> None:
        """Express everything in a frame that has jumped by `shift`."""
        filters, turn, both = self.filters, shift.rotation, np.kron(np.eye(2), shift.rotation)
        filters.state, filters.drifts = filters.state @ both.T, filters.drifts @ turn.T
        filters.values[:] += shift.translation
        filters.covariance = both @ filters.covariance @ both.T
        self.noises = turn @ self.noises @ turn.T

    def covariances(self, rows: np.ndarray) -> np.ndarray:
        """A measurement errs the same way for many frames, which no filter averages away."""
        return self.filters.covariance[rows, :3, :3] + LASTING_NOISE * self.noises[rows]

    def ranges(self, pose: Pose) -> np.ndarray:
        """From the camera; infinite where unknown."""
        ranges = np.linalg.norm(self.filters.values - pose.translation, axis=1)
        return np.where(self.placed, ranges.clip(min=0.1), np.inf)

    def seen_from(self, pose: Pose | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Centres and drifts in the optical frame, and deviations; all zero where unknown."""
        known = self.placed & (pose is not None)
        pose = pose or Pose()
        centres = (self.filters.values - pose.translation) @ pose.rotation
        drifts, deviations = (
            self.filters.drifts @ pose.rotation,
            self.filters.variances.mean(1) ** 0.5,
        )
        return centres * known[:, None], drifts * known[:, None], deviations * known
