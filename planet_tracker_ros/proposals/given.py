"""Proposals that come with the frames, from another program's detector."""

from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from planet_tracker_ros.class_names import class_key
from planet_tracker_ros.frame import Detections, Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource, calibrated
from planet_tracker_ros.settings import Settings

MOST_CLASSES = 2000  # any more count as "object"
MAX_LISTED = 12
MIN_SIMILARITY = 0.8  # of two spellings of one class


class GivenProposals(ProposalSource):
    """It learns the classes' names as they come."""

    lags = True

    def __init__(self) -> None:
        self.labels = {"object": 0}
        self.wanted: frozenset[str] = frozenset()
        self.received: frozenset[str] = frozenset()

    @property
    def fault(self) -> str:
        return _missing_classes(self.wanted, self.received)

    def configure(self, settings: Settings) -> None:
        self.wanted = frozenset(class_key(name) for name in settings.class_names)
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
        keys = [class_key(name) for name in found.classes]
        has_room = len(self.received) < MOST_CLASSES
        self.received |= frozenset(keys) if has_room else self.wanted.intersection(keys)
        labels = np.array([self.labels.get(name, 0) for name in found.classes], int)
        kept = np.array([not self.wanted or key in self.wanted for key in keys], bool)
        midpoint = self.midpoint_for(saturated=False)
        return calibrated(found.boxes[kept], found.scores[kept], labels[kept], midpoint)


@lru_cache(maxsize=8)
def _missing_classes(wanted: frozenset[str], received: frozenset[str]) -> str:
    """Once one wanted class has come, the rest are just absent, unless a name could mean them."""
    missing = sorted(wanted - received)
    others = sorted(received - wanted)
    words = [name for name in missing if not name.isdecimal()]
    doubtful = (
        words if name.isdecimal() else get_close_matches(name, words, cutoff=MIN_SIMILARITY)
        for name in others
    )
    if not (missing and others) or (wanted & received and not any(doubtful)):
        return ""
    listed = ", ".join(map(repr, others[:MAX_LISTED])) + ", ..." * (len(others) > MAX_LISTED)
    return f"no proposal has had the class {' or '.join(missing)}: classes leaves out {listed}"
