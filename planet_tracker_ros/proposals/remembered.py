"""Keeps a detector's proposals, so that a sweep pays for each frame once."""

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource


class Remembered(ProposalSource):
    """For one recording, and for settings that all give the same proposals."""

    def __init__(self, source: ProposalSource) -> None:
        self.source, self.class_names = source, source.class_names
        self.default_period, self.is_slow = source.default_period, source.is_slow
        self.reads_image = source.reads_image
        self.answers: dict[int, Proposals | None] = {}

    @property
    def fault(self) -> str:
        return self.source.fault

    def propose(self, frame: Frame) -> Proposals | None:
        if frame.number not in self.answers:
            self.answers[frame.number] = self.source.propose(frame)
        return self.answers[frame.number]
