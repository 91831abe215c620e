"""Fitting images to a network's input."""

from collections.abc import Iterator

import cv2
import numpy as np

MULTIPLE = 32
WIDEST_ASPECT = 4.0


def fitted_size(size: tuple[int, int], pixels: float, multiple: int = MULTIPLE) -> tuple[int, int]:
    """A (width, height) with about that many pixels and about the same shape."""
    stretch = float(np.clip(size[0] / size[1], 1 / WIDEST_ASPECT, WIDEST_ASPECT)) ** 0.5
    width, height = (max(1, round(pixels**0.5 * s / multiple)) for s in (stretch, 1 / stretch))
    return width * multiple, height * multiple


def covering_size(size: tuple[int, int], least: tuple[int, int], multiple: int) -> tuple[int, int]:
    """The smallest (width, height) of about the same shape that covers `least`."""
    aspect = float(np.clip(size[0] / size[1], 1 / WIDEST_ASPECT, WIDEST_ASPECT))
    return fitted_size(size, aspect * max(least[1], least[0] / aspect) ** 2, multiple)


def resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    for step in resizing_steps((image.shape[1], image.shape[0]), size):
        image = cv2.resize(image, step)
    return image


def resizing_steps(source: tuple[int, int], size: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """Halving first avoids aliasing, at a fraction of the cost of area averaging."""
    while source[0] >= 2 * size[0] and source[1] >= 2 * size[1]:
        source = source[0] // 2, source[1] // 2
        yield source
    if source != size:
        yield size
