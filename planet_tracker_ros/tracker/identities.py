"""A fixed table of the identities that are remembered, with or without a slot."""

from collections.abc import Iterator

import numpy as np

from planet_tracker_ros.geometry.bearings import Bearings
from planet_tracker_ros.geometry.boxes import area, clip_to_image
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.positions import Points, Positions
from planet_tracker_ros.network.records import Memories
from planet_tracker_ros.tracker.temporal_memory import TemporalMemory
from planet_tracker_ros.tracker.view import View

MOST_VOTES = 10


class Identities:
    def __init__(self, count: int, memory: TemporalMemory, unused: Iterator[int]) -> None:
        self.unused = unused
        self.memory, self.bearings, self.positions = memory, Bearings(count), Positions(count)
        self.numbers = np.zeros(count, int)  # 0 marks an empty row
        self.labels, self.label_votes = np.zeros((2, count), int)
        self.hits, self.misses = np.zeros((2, count), int)  # detector runs: in all, and since a hit
        self.mean_logits = np.zeros(count)  # of the detector's recent boxes
        self.born_at, self.seen_at, self.confirmed_at = np.zeros((3, count))
        self.missed_at = np.full(count, np.inf)  # the first detector run that did not confirm it

    def create(self, busy: np.ndarray, time: float) -> int:
        """Take an empty row, or else the one lost longest among those that are not `busy`."""
        claims = np.where(self.numbers > 0, self.seen_at, -np.inf)
        claims[busy] = np.inf
        row = int(claims.argmin())
        self.numbers[row], self.born_at[row], self.seen_at[row] = next(self.unused), time, -np.inf
        self.hits[row] = self.label_votes[row] = 0
        self.positions.placed[row] = False
        self.memory.forget(row)
        return row

    def expire(self, before: float) -> np.ndarray:
        rows = np.flatnonzero((self.numbers > 0) & (self.seen_at < before))
        self.numbers[rows], self.positions.placed[rows] = 0, False
        return rows

    def predict(self, seconds: float, motion: Pose, before: Pose | None) -> None:
        """Move every identity on by its own velocity and by the camera's motion."""
        rows = np.flatnonzero(self.numbers)
        self.bearings.predict(rows, seconds, motion, self.positions.ranges(before or Pose())[rows])
        self.positions.predict(seconds)

    def observe(
        self, rows: np.ndarray, boxes: np.ndarray, points: Points, view: View, time: float
    ) -> None:
        new = np.isinf(self.seen_at[rows])
        if new.any():
            self.bearings.start(rows[new], boxes[new], view.camera)
        self.bearings.correct(rows[~new], boxes[~new], view.camera)
        if view.pose:
            self.positions.correct(rows, points, view.pose)
        self.positions.withdraw_stale(rows)
        self.seen_at[rows] = time

    def confirm(
        self, rows: np.ndarray, labels: np.ndarray, logits: np.ndarray, time: float
    ) -> None:
        self.hits[rows] += 1
        self.misses[rows], self.confirmed_at[rows], self.missed_at[rows] = 0, time, np.inf
        self.mean_logits[rows] += (logits - self.mean_logits[rows]) / self.hits[rows].clip(max=8)
        # A class changes only once it has been outvoted.
        self.labels[rows] = np.where(self.label_votes[rows] > 0, self.labels[rows], labels)
        votes = np.where(self.labels[rows] == labels, 1, -1)
        self.label_votes[rows] = (self.label_votes[rows] + votes).clip(max=MOST_VOTES)

    def note_detector_run(self, expected: np.ndarray, time: float) -> None:
        """Count a miss for everyone in view; `confirm` then takes it back."""
        self.misses += area(clip_to_image(expected)) > 0.5 * area(expected)
        self.missed_at = np.minimum(self.missed_at, time)

    def history(self, time: float, posed: bool) -> np.ndarray:
        gaps = [5 * (time - since).clip(0, 60) for since in (self.seen_at, self.confirmed_at)]
        counts = np.log1p([*gaps, self.hits.clip(max=30), self.misses.clip(max=30)]) / 2
        return np.column_stack([*counts, self.mean_logits / 3, np.full(len(self.hits), posed)])

    def memories(
        self, view: View, followed: np.ndarray, visibility: np.ndarray, time: float, stride: int
    ) -> Memories:
        """What the ID decoder is told."""
        return Memories(
            self.numbers > 0,
            self.labels,
            self.memory.embeddings,
            self.memory.ages(time, stride),
            followed,
            visibility,
            self.bearings.boxes(view.camera),
            self.bearings.drifts(view.camera),
            self.bearings.spreads(),
            *self.positions.seen_from(view.pose),
            self.history(time, view.pose is not None),
        )
