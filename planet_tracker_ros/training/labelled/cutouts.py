"""Objects cut out of the footage, to be pasted where they never stood and at other sizes."""

from typing import NamedTuple

import cv2
import numpy as np

from planet_tracker_ros.geometry.boxes import from_mot, pairwise_iou, to_corners
from planet_tracker_ros.labels.boxes import IGNORED
from planet_tracker_ros.training.labelled.footage import Footage

TRIES = 200
LONGEST_SIDE, MARGIN = 96, 16  # pixels
FILLED = (0.25, 0.9)  # the share of its box that a believable mask covers


class Cutout(NamedTuple):
    sprite: np.ndarray  # RGBA
    label: int
    look: int
    size: np.ndarray  # width and height, where its image has an area of 1


def cut_out(footage: list[Footage], rng: np.random.Generator) -> list[Cutout]:
    """By GrabCut, from boxes that are whole and stand alone."""
    cv2.setRNGSeed(0)
    cutouts = []
    for each in (footage[index] for index in rng.integers(len(footage), size=TRIES)):
        number = int(rng.integers(len(each.images))) + 1
        labels, image = each.labels_at(number), each.image(number)
        extent = np.array(image.shape[1::-1])
        boxes = from_mot(labels.rows[:, 2:], (extent[0], extent[1]))
        corners, alone = to_corners(boxes), (pairwise_iou(boxes, boxes) > 0).sum(1) == 1
        whole = (np.abs(corners - 0.5) < 0.495).all(1) & (labels.visibility > 0.9)
        fit = alone & whole & (labels.classes != IGNORED) & ((boxes[:, 2:] * extent).min(1) > 8)
        if fit.any():
            row = rng.choice(np.flatnonzero(fit))
            sprite = _sprite(image, corners[row] * np.tile(extent, 2))
            size = boxes[row, 2:] * extent
            if FILLED[0] < sprite[..., 3].mean() / 255 < FILLED[1]:
                look = each.key + int(labels.rows[row, 1])
                cutouts.append(
                    Cutout(sprite, labels.classes[row], look, size / extent.prod() ** 0.5)
                )
    return cutouts


def paste(image: np.ndarray, sprite: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Return the opacity that it has over the image."""
    size = image.shape[1::-1]
    zoom = box[2:] * size / sprite.shape[1::-1]
    matrix = np.column_stack([np.diag(zoom), to_corners(box)[:2] * size + (zoom - 1) / 2])
    layer = cv2.warpAffine(sprite, matrix, size)
    opacity = layer[..., 3] * np.float32(1 / 255)
    image[:] = cv2.blendLinear(cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), image, opacity, 1 - opacity)
    return opacity


def _sprite(image: np.ndarray, corners: np.ndarray) -> np.ndarray:
    zoom = LONGEST_SIDE / (corners[2:] - corners[:2]).max()
    width, height = np.ceil(zoom * (corners[2:] - corners[:2])).astype(int).tolist()
    matrix = np.column_stack([zoom * np.eye(2), MARGIN - zoom * corners[:2]])
    crop = cv2.warpAffine(image, matrix, (width + 2 * MARGIN, height + 2 * MARGIN))
    mask, (background, foreground) = np.zeros(crop.shape[:2], np.uint8), np.zeros((2, 1, 65))
    box = MARGIN, MARGIN, width, height
    cv2.grabCut(crop, mask, box, background, foreground, 2, cv2.GC_INIT_WITH_RECT)
    opacity = cv2.GaussianBlur(255 * (mask & 1), (3, 3), 0.7)
    return np.dstack([crop, opacity])[MARGIN:-MARGIN, MARGIN:-MARGIN]
