"""Keeps a detector's failure from ending the tracks of a live stream."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource
from planet_tracker_ros.settings import Settings

MIN_PAUSE = 1.0  # seconds of stream time, before a detector that keeps failing is tried again
PAUSE_FACTOR = 4  # or this many times as long as its failure held up the stream
T = TypeVar("T")


class Guarded(ProposalSource):
    """A run that raises has nothing to say, and its error is the fault until a run succeeds."""

    def __init__(self, source: ProposalSource) -> None:
        self.source = source
        self.default_period = source.default_period
        self.is_slow = source.is_slow
        self.reads_image = source.reads_image
        self.error = ""
        self.failed_at = 0.0
        self.pause = 0.0
        self._mirror()

    @property
    def fault(self) -> str:
        return self.error or self.source.fault

    def configure(self, settings: Settings) -> None:
        self.source.configure(settings)

    def propose(self, frame: Frame) -> Proposals | None:
        return self._attempt(frame, lambda: self.source.propose(frame))

    def propose_with(self, frame: Frame, anchors: Callable[[], np.ndarray]) -> Proposals | None:
        return self._attempt(frame, lambda: self.source.propose_with(frame, anchors))

    def overdue(self, frame: Frame) -> tuple[float, Proposals] | None:
        return self._attempt(frame, lambda: self.source.overdue(frame))

    def _attempt(self, frame: Frame, run: Callable[[], T | None]) -> T | None:
        if 0 <= frame.time - self.failed_at < self.pause:
            return None
        started = time.monotonic()
        try:
            found = run()
        except Exception as error:  # the runtimes' errors share no base
            found = None
            self._note_failure(error, frame, time.monotonic() - started)
        if found:
            self.error = ""
            self.pause = 0.0
        self._mirror()
        return found

    def _note_failure(self, error: Exception, frame: Frame, seconds: float) -> None:
        if self.error:  # the first may have been this image's alone
            self.pause = max(MIN_PAUSE, PAUSE_FACTOR * seconds)
        self.failed_at = frame.time
        kind = "" if isinstance(error, TrackerError) else f"{type(error).__name__}: "
        self.error = f"the detector failed, so no new object is found: {kind}{first_line(error)}"

    def _mirror(self) -> None:
        """Any call may change these."""
        self.class_names = self.source.class_names
        self.lags = self.source.lags
        self.awaited = self.source.awaited
