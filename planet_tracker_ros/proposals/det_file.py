"""Proposals from a MOTChallenge det.txt."""

from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import from_mot
from planet_tracker_ros.mot_columns import BOX, FRAME
from planet_tracker_ros.proposals import source
from planet_tracker_ros.text_files import Column, read_table

COLUMNS = (FRAME, Column("id"), *BOX, Column("score", 0, 1))


class DetectionFile(source.ProposalSource):
    def __init__(self, path: Path) -> None:
        rows = read_table(path, COLUMNS)
        if not len(rows):
            raise TrackerError(f"{path} holds no detections")
        frames, scores = rows[:, 0], rows[:, 6]
        self.saturated = bool((scores > 0.98).sum() > 0.1 * (scores > 0.5).sum())
        self.rows = rows[np.argsort(frames, kind="stable")]
        self.frames = self.rows[:, 0].copy()

    def propose(self, frame: Frame) -> source.Proposals:
        rows = self.rows[slice(*np.searchsorted(self.frames, [frame.number, frame.number + 1]))]
        boxes, midpoint = from_mot(rows[:, 2:6], frame.size), self.midpoint_for(self.saturated)
        return source.calibrated(boxes, rows[:, 6], np.zeros(len(rows), int), midpoint)
