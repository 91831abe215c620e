"""The dual-resolution temporal memory, DRTM (Planet 3.5).

Each identity has its latest sightings, and as many again that are a stride apart.
"""

import numpy as np

TICK = 1 / 30  # seconds
SLACK = 1e-4  # seconds; keeps rounding from moving a frame across a boundary


class TemporalMemory:
    def __init__(self, identities: int, size: int, embedding_size: int) -> None:
        self.strided = size // 2
        self.recent = size - self.strided
        self.embeddings = np.zeros((identities, size, embedding_size), np.float32)
        self.times = np.full((identities, size), -np.inf)

    def horizon(self, stride: int) -> float:
        """How many seconds back the memory reaches."""
        return (self.recent + self.strided * stride) * TICK + SLACK

    def remember(self, rows: np.ndarray, embeddings: np.ndarray, time: float, stride: int) -> None:
        """Add a sighting. The one that it pushes out moves on if it starts a new stride."""
        oldest = self.times[rows, : self.recent].argmin(1)
        leaving, kept = self.times[rows, oldest], self.times[rows, self.recent :]
        due = np.floor((leaving + SLACK) / (stride * TICK)) > np.floor(
            (kept.max(1) + SLACK) / (stride * TICK)
        )
        target = rows[due], self.recent + kept.argmin(1)[due]
        self.embeddings[target] = self.embeddings[rows[due], oldest[due]]
        self.times[target] = leaving[due]
        self.embeddings[rows, oldest], self.times[rows, oldest] = embeddings, time

    def likeness(self, row: int, embedding: np.ndarray) -> float:
        """To the most similar of an identity's sightings."""
        return (self.embeddings[row, np.isfinite(self.times[row])] @ embedding).max(initial=-1)

    def forget(self, rows: np.ndarray | int) -> None:
        self.times[rows] = -np.inf

    def ages(self, time: float, stride: int) -> np.ndarray:
        """Seconds since each entry; -1 where there is none within the horizon."""
        ages = time - self.times
        return np.where(ages <= self.horizon(stride), ages, -1)
