"""Boxes that are too modest to start a track at once, and do if they keep coming back."""

import numpy as np
from scipy.special import logit

from planet_tracker_ros.geometry.boxes import pairwise_iou
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose

# In a row. Neighbouring frames repeat a detector's mistakes, so time has to pass too.
MIN_HITS = 3
MIN_SECONDS = 0.49
MARGIN = float(logit(0.8))  # log-odds below entry_threshold that still count for a box
MIN_EVIDENCE = 4.0  # log-odds, so a weaker box takes longer
MIN_IOU = 0.3
SLACK = np.array([1, 1, 2, 2])  # boxes are doubled, so that a walker's still overlap


class Candidates:
    def __init__(self) -> None:
        self.boxes = np.empty((0, 4))
        self.labels = np.empty(0, int)
        self.evidence = np.empty(0)  # summed log-odds
        self.hits = np.empty(0, int)
        self.ages = np.empty(0)  # seconds

    def predict(self, seconds: float, motion: Pose, camera: Camera) -> None:
        """`motion` takes the last optical frame to this one."""
        if len(self.boxes):
            self.ages += seconds
            self.boxes[:, :2] = camera.project(camera.rays(self.boxes[:, :2]) @ motion.rotation.T)

    def update(
        self, boxes: np.ndarray, labels: np.ndarray, confidences: np.ndarray, threshold: float
    ) -> np.ndarray:
        """Take one detector run's unmatched boxes, and return which have earned a track."""
        evidence = logit(confidences.clip(1e-6, 1 - 1e-6)) - logit(threshold) + MARGIN
        kept = evidence > 0
        hits, ages = np.ones(len(boxes), int), np.zeros(len(boxes))
        if len(self.boxes):
            overlaps = pairwise_iou(boxes * SLACK, self.boxes * SLACK)
            overlaps[labels[:, None] != self.labels] = 0
            earlier, again = overlaps.argmax(1), overlaps.max(1) > MIN_IOU
            evidence[again] += self.evidence[earlier[again]]
            hits[again] += self.hits[earlier[again]]
            ages[again] = self.ages[earlier[again]]
        self.boxes, self.labels = boxes[kept], labels[kept]
        self.evidence, self.hits, self.ages = evidence[kept], hits[kept], ages[kept]
        return kept & (hits >= MIN_HITS) & (ages >= MIN_SECONDS) & (evidence > MIN_EVIDENCE)
