"""Boxes that are too modest to start a track at once, and do if they keep coming back."""

import numpy as np
from scipy.special import logit

from planet_tracker_ros.geometry.boxes import pairwise_iou
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose

MIN_HITS = 3  # detector runs in a row
MARGIN = float(logit(0.8))  # log-odds below entry_threshold that still count for a box
MIN_IOU = 0.3
SLACK = np.array([1, 1, 2, 2])  # boxes are doubled, so that a walker's still overlap


class Candidates:
    def __init__(self) -> None:
        self.boxes = np.empty((0, 4))
        self.labels = np.empty(0, int)
        self.evidence = np.empty(0)  # summed log-odds
        self.hits = np.empty(0, int)

    def move(self, motion: Pose, camera: Camera) -> None:
        """`motion` takes the last optical frame to this one."""
        if len(self.boxes):
            self.boxes[:, :2] = camera.project(camera.rays(self.boxes[:, :2]) @ motion.rotation.T)

    def update(
        self, boxes: np.ndarray, labels: np.ndarray, confidences: np.ndarray, threshold: float
    ) -> np.ndarray:
        """Take one detector run's unmatched boxes, and return which have earned a track."""
        evidence = logit(confidences.clip(1e-6, 1 - 1e-6)) - logit(threshold) + MARGIN
        kept, hits = evidence > 0, np.ones(len(boxes), int)
        if len(self.boxes):
            overlaps = pairwise_iou(boxes * SLACK, self.boxes * SLACK)
            overlaps[labels[:, None] != self.labels] = 0
            earlier, again = overlaps.argmax(1), overlaps.max(1) > MIN_IOU
            evidence[again] += self.evidence[earlier[again]]
            hits[again] += self.hits[earlier[again]]
        self.boxes, self.labels = boxes[kept], labels[kept]
        self.evidence, self.hits = evidence[kept], hits[kept]
        return kept & (hits >= MIN_HITS) & (evidence > MARGIN)
