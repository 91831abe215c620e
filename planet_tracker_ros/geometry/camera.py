"""The camera model. Image points are fractions of the image: (0, 0) to (1, 1), corner to corner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError

COEFFICIENT_COUNTS = {
    "plumb_bob": (4, 5, 8),
    "rational_polynomial": (8, 12, 14),
    "equidistant": (4,),
    # The RealSense SDK's names. Its ROS driver calls them all plumb_bob.
    **{f"{kind}Brown Conrady": (5,) for kind in ("", "Modified ", "Inverse ")},
}
NEAREST_DEPTH = 1e-3
WIDEST_RAY = 100.0  # tangent
FOCAL_RANGE = (0.02, 1000.0)  # in image sizes
FARTHEST_CENTRE, LARGEST_COEFFICIENT = 100.0, 1e4


@dataclass(frozen=True)
class Camera:
    focal: tuple[float, float]
    centre: tuple[float, float] = (0.5, 0.5)
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @staticmethod
    def from_calibration(
        size: tuple[int, int], matrix: np.ndarray, model: str = "", distortion: Sequence[float] = ()
    ) -> Camera:
        """Build a camera from an image's (width, height) and its 3x3 matrix in pixels."""
        if not (np.isfinite(matrix).all() and np.isfinite(distortion).all()):
            raise TrackerError("the camera calibration is not finite")
        if not all(value > 0 for value in (matrix[0, 0], matrix[1, 1], *size)):
            raise TrackerError("the camera is not calibrated: its focal length or size is zero")
        fisheye = model == "equidistant"
        if not (fisheye or any(distortion)):
            distortion = ()
        elif len(distortion) not in COEFFICIENT_COUNTS.get(model, ()):
            raise TrackerError(
                f"unknown distortion model {model!r} with {len(distortion)} coefficients"
            )
        focal, centre = np.diag(matrix)[:2] / size, (matrix[:2, 2] + 0.5) / size
        if (
            (focal != focal.clip(*FOCAL_RANGE)).any()
            or np.abs(centre).max() > FARTHEST_CENTRE
            or max(map(abs, distortion), default=0) > LARGEST_COEFFICIENT
        ):
            raise TrackerError("no lens has such a focal length, centre or distortion")
        return Camera(tuple(focal), tuple(centre), tuple(distortion), fisheye)

    def rays(self, points: np.ndarray) -> np.ndarray:
        """Image points [N, 2] to rays [N, 3] in the optical frame, with z = 1."""
        plane = (points - self.centre) / self.focal
        if self.distortion and len(plane):
            # A lens model means nothing outside the image, so continue it as a pinhole there.
            inside = (points.clip(0, 1) - self.centre) / self.focal
            undistort = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
            straight = undistort(inside[:, None], np.eye(3), np.array(self.distortion))[:, 0]
            # So it does where it cannot be inverted, as in a fisheye's black corners.
            plane += np.where(
                np.abs(straight).max(1, keepdims=True) < WIDEST_RAY, straight - inside, 0
            )
        return np.column_stack([plane, np.ones(len(plane))])

    def project(self, points: np.ndarray) -> np.ndarray:
        """Points [N, 3] in the optical frame to image points. Those behind land far outside."""
        plane = points[:, :2] / np.maximum(points[:, 2:], NEAREST_DEPTH)
        if self.distortion and len(plane):
            inside = plane.clip(*self._field_of_view)
            rays = np.column_stack([inside, np.ones(len(inside))])[:, None]
            project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
            distorted, _ = project(
                rays, np.zeros(3), np.zeros(3), np.eye(3), np.array(self.distortion)
            )
            plane += distorted[:, 0] - inside
        return plane * self.focal + self.centre

    @cached_property
    def _field_of_view(self) -> tuple[np.ndarray, np.ndarray]:
        border = self.rays(np.array([(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1)]))[:, :2]
        return border.min(axis=0), border.max(axis=0)


@lru_cache(maxsize=8)
def ray_grid(camera: Camera, size: tuple[int, int]) -> np.ndarray:
    """The ray through each cell of a (width, height) grid over the image: [3, height, width]."""
    width, height = size
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    rays = camera.rays(np.column_stack([x.ravel(), y.ravel()]))
    return np.ascontiguousarray(rays.T, dtype=np.float32).reshape(3, height, width)
