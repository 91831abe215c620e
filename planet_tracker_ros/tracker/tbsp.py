"""TBSP (DecoderTracker 3.1.3): a new query that overlaps a track is the same object again."""

import numpy as np

from planet_tracker_ros.geometry.boxes import clip_to_image, pairwise_iou

SAME_CLASS_IOU, OTHER_CLASS_IOU = 0.5, 0.8  # a rider and a bicycle overlap, and are two objects


def duplicates_a_track(box: np.ndarray, label: int, boxes: np.ndarray, labels: np.ndarray) -> bool:
    overlaps = pairwise_iou(clip_to_image(box[None]), clip_to_image(boxes))[0]
    return bool((overlaps > np.where(labels == label, SAME_CLASS_IOU, OTHER_CLASS_IOU)).any())
