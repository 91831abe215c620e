"""Boxes as NumPy arrays of (centre x, centre y, width, height), in fractions of the image."""

import cv2
import numpy as np


def to_corners(boxes: np.ndarray) -> np.ndarray:
    centre, half = boxes[..., :2], boxes[..., 2:] / 2
    return np.concatenate([centre - half, centre + half], axis=-1)


def from_corners(corners: np.ndarray) -> np.ndarray:
    low, high = corners[..., :2], corners[..., 2:]
    return np.concatenate([(low + high) / 2, high - low], axis=-1)


def to_extents(boxes: np.ndarray) -> np.ndarray:
    """Left, top, width and height."""
    return np.concatenate([to_corners(boxes)[..., :2], boxes[..., 2:]], axis=-1)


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


def complete_cut_boxes(boxes: np.ndarray, sizes: np.ndarray, margin: float = 0.01) -> np.ndarray:
    """Give boxes that one edge of the image cuts off their known sizes [N, 2] back."""
    low, high = np.split(to_corners(boxes).clip(0, 1), 2, axis=-1)
    cut_low, cut_high = low < margin, high > 1 - margin
    whole_low = np.where(cut_low & ~cut_high, np.minimum(low, high - sizes), low)
    whole_high = np.where(cut_high & ~cut_low, np.maximum(high, low + sizes), high)
    return from_corners(np.concatenate([whole_low, whole_high], axis=-1))


def from_mot(rows: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """From MOTChallenge's left, top, width and height, whose pixels count from 1."""
    return np.hstack([rows[:, :2] - 1 + rows[:, 2:] / 2, rows[:, 2:]]) / np.tile(size, 2)


def to_mot(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return to_extents(boxes) * np.tile(size, 2) + [1, 1, 0, 0]


def without_duplicates(
    boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, iou: float
) -> list[int]:
    """The indices of the boxes that no better one of their class overlaps by more than `iou`."""
    extents = to_extents(boxes).tolist()
    return list(cv2.dnn.NMSBoxesBatched(extents, scores.tolist(), labels.tolist(), 0, iou))
