"""Boxes as NumPy arrays of (centre x, centre y, width, height), in fractions of the image."""

import numpy as np


def to_corners(boxes: np.ndarray) -> np.ndarray:
    centre, half = boxes[..., :2], boxes[..., 2:] / 2
    return np.concatenate([centre - half, centre + half], axis=-1)


def from_corners(corners: np.ndarray) -> np.ndarray:
    low, high = corners[..., :2], corners[..., 2:]
    return np.concatenate([(low + high) / 2, high - low], axis=-1)


def clip_to_image(boxes: np.ndarray) -> np.ndarray:
    return from_corners(to_corners(boxes).clip(0, 1))


def area(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2] * boxes[..., 3]


def pairwise_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[N, 4] and [M, 4] to [N, M]."""
    a, b = to_corners(first)[:, None], to_corners(second)[None]
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(min=0).prod(axis=-1)
    return shared / (area(first)[:, None] + area(second)[None] - shared + 1e-12)
