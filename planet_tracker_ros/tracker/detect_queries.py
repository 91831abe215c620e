"""Any number of proposals as a fixed number of detect queries."""

from typing import NamedTuple

import numpy as np

from planet_tracker_ros.geometry.boxes import clip_to_image, pairwise_iou
from planet_tracker_ros.network.architecture import SPARE_QUERIES
from planet_tracker_ros.network.records import DetectQueries
from planet_tracker_ros.proposals.source import Proposals


class Detected(NamedTuple):
    queries: DetectQueries
    labels: np.ndarray
    left_out: int  # likely objects that found no room


def detect_queries(found: Proposals, tracked: np.ndarray, slots: int) -> Detected:
    """Of too many, those nearest the `tracked` boxes stay, and then the most confident."""
    count, total = slots + SPARE_QUERIES, len(found.boxes)
    spare = np.ones(total, bool)
    if total > count:
        overlaps = pairwise_iou(clip_to_image(tracked), found.boxes)
        spare[overlaps.argmax(1)[overlaps.max(1) > 0]] = False
    kept, dropped = np.split(np.argsort(spare, kind="stable"), [count])
    boxes, logits, labels = (np.zeros((count, *part.shape[1:]), part.dtype) for part in found)
    for padded, part in zip((boxes, logits, labels), found, strict=True):
        padded[: len(kept)] = part[kept]
    queries = DetectQueries(np.arange(count) < total, boxes, logits)
    return Detected(queries, labels, int((found.logits[dropped] > 0).sum()))
