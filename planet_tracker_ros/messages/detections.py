"""Another node's Detection2DArray to plain data."""

from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Detections

MOST_DETECTIONS = 5000
MAX_FRACTION = 1.5  # of the image, for a box that reaches past its edge


def decode_detections(message: Any, time: float, size: tuple[int, int]) -> Detections:
    """Each box takes its best hypothesis. One without any is a certain "object"."""
    if len(message.detections) > MOST_DETECTIONS:
        raise TrackerError(
            f"{len(message.detections)} boxes are over the limit of {MOST_DETECTIONS}"
        )
    rows, classes = [], []
    for detection in message.detections:
        box, guesses = detection.bbox, (result.hypothesis for result in detection.results)
        score, name = max(((g.score, g.class_id) for g in guesses), default=(1.0, ""))
        row = [box.center.position.x, box.center.position.y, box.size_x, box.size_y, score]
        if all(abs(value) < 1e9 for value in row):
            rows.append(row)
            classes.append(name or "object")
    table = np.reshape(rows, (-1, 5))
    if (table[:, 4] != table[:, 4].clip(0, 1)).any():
        raise TrackerError(f"scores must be from 0 to 1, not {np.abs(table[:, 4]).max():g}")
    boxes = table[:, :4]
    in_fractions = np.abs(boxes).max(initial=0) < MAX_FRACTION  # no object fits in a corner pixel
    return Detections(
        time, boxes if in_fractions else boxes / np.tile(size, 2), table[:, 4], classes
    )
