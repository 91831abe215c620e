"""Overlapping tiles, in which small objects are large enough for a detector."""

import itertools

import numpy as np

from planet_tracker_ros.geometry.boxes import to_corners

OVERLAP = 0.15  # share of a tile
MARGIN = 0.01  # a box this near a tile's inner edge is cut, and is left to another tile


def windows(tiles: int) -> list[np.ndarray]:
    """Left, top, right and bottom in image sizes: the whole image, then tiles x tiles of it."""
    side = 1 / (tiles - (tiles - 1) * OVERLAP)
    starts = itertools.product(np.linspace(0, 1 - side, tiles), repeat=2) if tiles > 1 else ()
    return [np.array([0.0, 0, 1, 1]), *(np.array([x, y, x + side, y + side]) for x, y in starts)]


def crop(image: np.ndarray, window: np.ndarray) -> np.ndarray:
    left, top, right, bottom = np.rint(window * np.tile(image.shape[1::-1], 2)).astype(int)
    return image[top : max(bottom, top + 1), left : max(right, left + 1)]


def in_image(boxes: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A window's boxes in the image's coordinates, and which of them the window does not cut."""
    inner = np.abs(window - [0, 0, 1, 1]) > 1e-9
    cut = (to_corners(boxes) - [0, 0, 1, 1]) * [1, 1, -1, -1] < MARGIN
    placed = boxes * np.tile(window[2:] - window[:2], 2) + [*window[:2], 0, 0]
    return placed, ~(cut & inner).any(1)
