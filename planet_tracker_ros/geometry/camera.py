"""The camera model. Image points are fractions of the image: (0, 0) to (1, 1), corner to corner."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.lens import Lens

COEFFICIENT_COUNTS = {
    "plumb_bob": (4, 5, 8),
    "rational_polynomial": (5, 8, 12, 14),
    "equidistant": (4,),
    # The RealSense SDK's names. Its ROS driver calls them all plumb_bob.
    **{f"{kind}Brown Conrady": (5,) for kind in ("", "Modified ", "Inverse ")},
}
NEAREST_DEPTH = 1e-3
FOCAL_RANGE = (0.02, 1000.0)  # in image sizes
FARTHEST_CENTRE, LARGEST_COEFFICIENT = 100.0, 1e4
MAX_ROUND_TRIP = 1e-4  # in image sizes
MAX_DECENTRING = 0.07  # in image sizes; real lenses stay within it on at least one axis
SENSOR_ASPECTS, ASPECT_TOLERANCE = (4 / 3, 16 / 9), 0.05


@dataclass(frozen=True)
class Camera:
    """A pinhole behind a lens, for colour and depth alike."""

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
        if matrix[2, :2].any():
            raise TrackerError("the camera matrix is transposed: its last row must be 0, 0, 1")
        fisheye = model == "equidistant"
        if fisheye and not any(distortion[4:]):  # drivers pad it to five, or leave it out
            distortion = (*distortion, 0.0, 0.0, 0.0, 0.0)[:4]
        elif not any(distortion):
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
        _check_centre(centre, size)
        return Camera(tuple(focal), tuple(centre), tuple(distortion), fisheye)

    def cropped(self, corner: np.ndarray, size: np.ndarray) -> Camera:
        """The camera of a window of the image."""
        focal, centre = self.focal / size, (self.centre - corner) / size
        return replace(self, focal=tuple(focal), centre=tuple(centre))

    def rays(self, points: np.ndarray) -> np.ndarray:
        """Image points [N, 2] to rays [N, 3] in the optical frame, with z = 1."""
        plane = (points - self.centre) / self.focal
        if self._lens and len(plane):
            plane = self._lens.undistort(plane)
        return np.column_stack([plane, np.ones(len(plane))])

    def project(self, points: np.ndarray) -> np.ndarray:
        """Points [N, 3] in the optical frame to image points. Those behind land far outside."""
        plane = points[:, :2] / np.maximum(points[:, 2:], NEAREST_DEPTH)
        if self._lens and len(plane):
            plane = np.where(points[:, 2:] > 0, self._lens.distort(plane), plane)
        return plane * self.focal + self.centre

    def is_valid(self, points: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """Whether the lens model holds at those image points. Elsewhere their rays are guesses."""
        if not (self._lens and len(points)):
            return np.ones(len(points), bool)
        returns = np.abs(self.project(rays) - points).max(1) < MAX_ROUND_TRIP
        return returns & self._lens.holds_at(rays[:, :2])

    def scales(self, points: np.ndarray) -> np.ndarray:
        """The size in the image [N, 2] of one metre at points [N, 3] in the optical frame."""
        depths = np.maximum(points[:, 2:], NEAREST_DEPTH)
        scales = self.focal / depths
        if self._lens:
            scales *= self._lens.magnifications(points[:, :2] / depths)[:, None]
        return scales

    @cached_property
    def _lens(self) -> Lens | None:
        corner = (np.abs(np.subtract(self.centre, 0.5)) + 0.5) / self.focal
        return (
            _lens(self.distortion, self.fisheye, math.hypot(*corner)) if self.distortion else None
        )


_lens = lru_cache(maxsize=8)(Lens)  # each keeps its table


@lru_cache(maxsize=8)
def ray_grid(camera: Camera, size: tuple[int, int]) -> np.ndarray:
    """The ray through each cell of a (width, height) grid over the image: [3, height, width].

    Where the lens model has no ray, it is zero.
    """
    width, height = size
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    points = np.column_stack([x.ravel(), y.ravel()])
    rays = camera.rays(points)
    rays[~camera.is_valid(points, rays)] = 0
    return np.ascontiguousarray(rays.T, dtype=np.float32).reshape(3, height, width)


def _check_centre(centre: np.ndarray, size: tuple[int, int]) -> None:
    """A crop may move the centre anywhere, but rarely to the middle of another whole image."""
    offsets, (width, height) = centre - 0.5, 2 * centre * size
    if np.abs(offsets).min() < MAX_DECENTRING:
        return
    if max(abs(width), abs(height)) <= 2:
        raise TrackerError("the camera matrix has no optical centre")
    own = size[0] / size[1]
    aspects = (own, *SENSOR_ASPECTS) if offsets.prod() > 0 else (1 / own,)
    if height > 0 and any(abs(width / height / each - 1) < ASPECT_TOLERANCE for each in aspects):
        raise TrackerError(
            f"the camera matrix is for about {width:.0f}x{height:.0f} pixels, by its optical "
            f"centre, and not for {size[0]:g}x{size[1]:g}; a cropped camera must state its roi"
        )
