"""All that the tracker carries from one frame to the next."""

from collections.abc import Iterator

import numpy as np

from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.identities import Identities
from planet_tracker_ros.tracker.query_memory import QueryMemory
from planet_tracker_ros.tracker.temporal_memory import TemporalMemory

IDENTITIES_PER_SLOT = 2


class State:
    def __init__(
        self, settings: Settings, architecture: Architecture, numbers: Iterator[int]
    ) -> None:
        count = IDENTITIES_PER_SLOT * settings.max_tracks
        memory = TemporalMemory(count, settings.memory_size, architecture.embedding_size)
        self.queries = QueryMemory(settings.max_tracks, architecture)
        self.identities = Identities(count, memory, numbers)
        self.stamp: float | None = None
        self.time, self.detected_at = 0.0, -np.inf  # seconds since the first frame
        self.pose: Pose | None = None

    def advance(self, stamp: float, pose: Pose | None, stride: int) -> None:
        """Forget who has passed the horizon, and predict where the rest are now."""
        seconds = 0.0 if self.stamp is None else stamp - self.stamp
        self.time += seconds
        identities = self.identities
        self.queries.release(identities.expire(self.time - identities.memory.horizon(stride)))
        identities.predict(seconds, self.pose, pose)
        self.stamp, self.pose = stamp, pose
