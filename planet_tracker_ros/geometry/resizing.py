"""Fitting images to a network's input."""

import cv2
import numpy as np

MULTIPLE = 32
WIDEST_ASPECT = 4.0


def fitted_size(size: tuple[int, int], pixels: float, multiple: int = MULTIPLE) -> tuple[int, int]:
    """A (width, height) with about that many pixels and about the same shape."""
    stretch = float(np.clip(size[0] / size[1], 1 / WIDEST_ASPECT, WIDEST_ASPECT)) ** 0.5
    width, height = (max(1, round(pixels**0.5 * s / multiple)) for s in (stretch, 1 / stretch))
    return width * multiple, height * multiple


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halving first avoids aliasing, at a fraction of the cost of area averaging."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cv2.resize(image, size)
