"""Lens distortion, as OpenCV defines it, between points of the plane z = 1 and their images."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import median_filter

MAX_TANGENT = 1000.0  # 89.94 degrees; a ray with z = 1 cannot reach 90
TABLE_SIZE, POLE_WIDTH = 4096, 41
MAX_ITERATIONS, PRECISION = 20, 1e-7


@dataclass(frozen=True)
class Lens:
    """Its model holds until it leaves the image or turns back. Beyond that it is a pinhole."""

    coefficients: tuple[float, ...]
    fisheye: bool
    reach: float  # the distorted radius of the image's farthest corner

    def distort(self, plane: np.ndarray) -> np.ndarray:
        radii = _radii(plane)
        held = np.minimum(radii, self.max_radius)
        inside = plane * (held / radii)[:, None]
        bent = inside * self._radial_factors(held)[:, None]
        return self._decentred(inside, bent) + plane - inside

    def undistort(self, distorted: np.ndarray) -> np.ndarray:
        """The radial part is inverted by a table, and the small rest by iteration."""
        radial = distorted
        for _ in range(MAX_ITERATIONS):
            plane = self._straightened(radial)
            error = self.distort(plane) - distorted
            if np.abs(error).max() < PRECISION:
                break
            radial = radial - error
        return plane

    def magnifications(self, plane: np.ndarray) -> np.ndarray:
        """How large things look there, against a pinhole's."""
        return self._radial_factors(np.minimum(_radii(plane), self.max_radius))

    def holds_at(self, plane: np.ndarray) -> np.ndarray:
        return _radii(plane) < self.max_radius

    @cached_property
    def max_radius(self) -> float:
        return float(np.tan(self._table[0][-1]))

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        """Angles from the axis, and their distorted radii."""
        angles = np.linspace(0, np.arctan(MAX_TANGENT), TABLE_SIZE)
        radii = np.tan(angles).clip(min=1e-12)
        with np.errstate(all="ignore"):
            distorted = np.nan_to_num(radii * self._radial_factors(radii))
        # A fitted rational model often has a pole that a zero nearly cancels.
        distorted = median_filter(distorted, POLE_WIDTH, mode="nearest")
        ends = (np.diff(distorted) < 0) | (distorted[:-1] > 1.1 * self.reach)
        count = max(2, int(ends.argmax()) + 1) if ends.any() else TABLE_SIZE
        return angles[:count], distorted[:count]

    def _straightened(self, radial: np.ndarray) -> np.ndarray:
        angles, table = self._table
        distorted = _radii(radial)
        radii = np.tan(np.interp(distorted, table, angles)) + (distorted - table[-1]).clip(min=0)
        return radial * (radii / distorted)[:, None]

    def _radial_factors(self, radii: np.ndarray) -> np.ndarray:
        if self.fisheye:
            k1, k2, k3, k4 = self.coefficients
            angles = np.arctan(radii)
            t = angles * angles
            return angles / radii * (1 + t * (k1 + t * (k2 + t * (k3 + t * k4))))
        k1, k2, _, _, k3, k4, k5, k6 = self._padded[:8]
        r = radii * radii
        return (1 + r * (k1 + r * (k2 + r * k3))) / (1 + r * (k4 + r * (k5 + r * k6)))

    def _decentred(self, plane: np.ndarray, bent: np.ndarray) -> np.ndarray:
        """Add the tangential and thin-prism terms, and tilt the sensor."""
        if self.fisheye:
            return bent
        _, _, p1, p2, _, _, _, _, s1, s2, s3, s4, *tilt = self._padded
        x, y = plane.T
        r, shear = x * x + y * y, 2 * (p2 * x + p1 * y)
        bent[:, 0] += x * shear + r * (p2 + s1 + r * s2)
        bent[:, 1] += y * shear + r * (p1 + s3 + r * s4)
        if not any(tilt):
            return bent
        rays, nothing = np.column_stack([bent, np.ones(len(bent))]), np.zeros(3)
        tilting = np.append(np.zeros(12), tilt)
        return cv2.projectPoints(rays, nothing, nothing, np.eye(3), tilting)[0][:, 0]

    @cached_property
    def _padded(self) -> tuple[float, ...]:
        return (*self.coefficients, *[0.0] * (14 - len(self.coefficients)))


def turned_coefficients(coefficients: tuple[float, ...]) -> tuple[float, ...]:
    """Those of a lens, other than a fisheye, whose image is turned a quarter anticlockwise."""
    turned = list(coefficients)
    for x, y in ((3, 2), (8, 10), (9, 11), (12, 13)):  # each pair is a vector in the image
        if max(x, y) < len(turned):
            turned[x], turned[y] = turned[y], -turned[x]
    return tuple(turned)


def _radii(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return np.maximum(np.sqrt(x * x + y * y), 1e-12)
