"""Proposals that come with the frames, from another program's detector."""

import numpy as np

from planet_tracker_ros.class_names import class_key
from planet_tracker_ros.frame import Detections, Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource, calibrated
from planet_tracker_ros.settings import Settings

MOST_CLASSES = 2000  # any more count as "object"


class GivenProposals(ProposalSource):
    """It learns the classes' names as they come."""

    lags = True

    def __init__(self) -> None:
        self.labels = {"object": 0}
        self.wanted: set[str] = set()

    def configure(self, settings: Settings) -> None:
        self.wanted = {class_key(name) for name in settings.class_names}
        super().configure(settings)

    def propose(self, frame: Frame) -> Proposals | None:
        found = frame.detections
        return self._calibrated(found) if found and found.time >= frame.time else None

    def overdue(self, frame: Frame) -> tuple[float, Proposals] | None:
        found = frame.detections
        return (found.time, self._calibrated(found)) if found and found.time < frame.time else None

    def _calibrated(self, found: Detections) -> Proposals:
        for name in found.classes:
            if name not in self.labels and len(self.labels) < MOST_CLASSES:
                self.labels[name] = len(self.labels)
        self.class_names = list(self.labels)
        labels = np.array([self.labels.get(name, 0) for name in found.classes], int)
        kept = np.array(
            [not self.wanted or class_key(n) in self.wanted for n in found.classes], bool
        )
        midpoint = self.midpoint_for(saturated=False)
        return calibrated(found.boxes[kept], found.scores[kept], labels[kept], midpoint)
