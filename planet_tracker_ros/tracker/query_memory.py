"""The fixed-size query memory, FSQM (DecoderTracker 3.2.1). No array here ever changes shape."""

import numpy as np

from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.records import TrackQueries, blank_vectors

FREE = -1


class QueryMemory:
    def __init__(self, slots: int, architecture: Architecture) -> None:
        self.owners = np.full(slots, FREE)  # each slot's row in the table of identities
        self.hidden_frames = np.zeros(slots, int)
        self.vectors = blank_vectors(slots, architecture)  # the engine replaces them

    @property
    def active(self) -> np.ndarray:
        return self.owners != FREE

    def track_queries(self, boxes: np.ndarray, spreads: np.ndarray) -> TrackQueries:
        """`boxes` and `spreads` have a row for each identity."""
        boxes, spreads = boxes[self.owners], spreads[self.owners].clip(0.02, 1)
        return TrackQueries(self.active, boxes, spreads, *self.vectors)

    def slot_for(self, owner: int) -> int | None:
        """The identity's own slot, or else a free one. A full memory gives none."""
        slots = [*np.flatnonzero(self.owners == owner), *np.flatnonzero(~self.active)]
        return int(slots[0]) if slots else None

    def retire(self, visible: np.ndarray, exit_frames: int) -> None:
        """Free the slots that have now been hidden for `exit_frames` frames in a row."""
        self.hidden_frames = np.where(visible, 0, self.hidden_frames + 1)
        self.owners[self.hidden_frames >= exit_frames] = FREE

    def release(self, owners: np.ndarray) -> None:
        self.owners[np.isin(self.owners, owners)] = FREE
