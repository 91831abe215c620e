"""From the network's map of anchors to boxes."""

from typing import Any

import cv2
import numpy as np
from scipy.special import expit

USUAL_SIZE = 4.0  # cells
LEAST_SCORE, MOST_PEAKS = 0.05, 600


def anchor_boxes(values: Any, cells: Any, grid: Any) -> tuple[Any, Any]:
    """Centres and sizes, from the first four values [N, 4] of cells [N, 2] in a grid of (w, h).

    It takes NumPy's arrays or PyTorch's tensors.
    """
    sizes = USUAL_SIZE * np.e ** values[:, 2:].clip(-4, 5)
    return (cells + 0.5 + 0.25 * values[:, :2] * sizes) / grid, sizes / grid


def peaks(anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The boxes, scores and labels of the cells that outscore their neighbours, the best first."""
    best = anchors[4:].max(0).astype(np.float32)
    scores = expit(best)
    y, x = np.nonzero(
        (best >= cv2.dilate(best, np.ones((3, 3), np.uint8))) & (scores > LEAST_SCORE)
    )
    order = np.argsort(-best[y, x], kind="stable")[:MOST_PEAKS]
    y, x = y[order], x[order]
    boxes = anchor_boxes(anchors[:4, y, x].T, np.column_stack([x, y]), np.array(best.shape[::-1]))
    return np.hstack(boxes), scores[y, x], anchors[4:, y, x].argmax(0)
