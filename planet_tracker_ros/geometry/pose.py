"""Rigid transforms, in float64 so that far-away origins lose nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from planet_tracker_ros.errors import TrackerError

# tf2's tolerance on a quaternion's squared length.
QUATERNION_TOLERANCE = 0.01
FARTHEST = 1e8  # metres; well beyond the Earth's radius


@dataclass(frozen=True)
class Pose:
    """Takes points from a child frame to its parent."""

    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    translation: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @staticmethod
    def from_values(values: Sequence[float]) -> Pose:
        """Build a pose from x, y, z, qx, qy, qz, qw."""
        check_pose_values(values)
        x, y, z, w = values[3:]
        # SciPy takes several times as long, for each link of each lookup.
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], float)
        turn = 2 / (x * x + y * y + z * z + w * w) * (w * cross + cross @ cross)
        return Pose(np.eye(3) + turn, np.array(values[:3], dtype=float))

    @property
    def is_unturned(self) -> bool:
        """As a fixed camera is in its own frame, which says nothing about which way is up."""
        return bool((self.rotation == np.eye(3)).all())

    def apply(self, points: np.ndarray) -> np.ndarray:
        return points @ self.rotation.T + self.translation

    def inverse(self) -> Pose:
        return Pose(self.rotation.T, -self.translation @ self.rotation)

    def gap(self, other: Pose) -> tuple[float, float]:
        """Metres and radians between two poses."""
        cosine = (np.vdot(self.rotation, other.rotation) - 1) / 2
        return math.dist(self.translation, other.translation), math.acos(min(1, max(-1, cosine)))

    def towards(self, end: Pose, share: float) -> Pose:
        """Interpolate: linearly in translation, and by slerp in rotation."""
        turn = Rotation.from_matrix(self.rotation.T @ end.rotation).as_rotvec()
        translation = self.translation + share * (end.translation - self.translation)
        return Pose(self.rotation @ Rotation.from_rotvec(share * turn).as_matrix(), translation)

    def __matmul__(self, other: Pose) -> Pose:
        return Pose(self.rotation @ other.rotation, self.apply(other.translation))


def check_pose_values(values: Sequence[float]) -> None:
    if not all(abs(value) < FARTHEST for value in values):
        raise TrackerError(f"the pose {list(values)} is not finite, or is beyond {FARTHEST:g} m")
    if abs(sum(value * value for value in values[3:]) - 1) > QUATERNION_TOLERANCE:
        raise TrackerError(f"the quaternion {list(values[3:])} does not have length 1")
