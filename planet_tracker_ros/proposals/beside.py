"""Runs a slow detector in a thread of its own, so that a live stream goes on meanwhile."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource
from planet_tracker_ros.settings import Settings

NICENESS = 10  # the tracker comes first
MAX_RUN = 10.0  # seconds


class Beside(ProposalSource):
    awaited: float = 0.0

    def __init__(self, source: ProposalSource, interval: Callable[[], float]) -> None:
        """`interval` gives the seconds between two images. A run that fits in it is waited for."""
        self.interval = interval
        self.source, self.class_names = source, source.class_names
        self.default_period = source.default_period
        self.reads_image = source.reads_image
        self.thread = ThreadPoolExecutor(1, initializer=os.nice, initargs=(NICENESS,))
        self.running: Future[Proposals | None] | None = None
        self.seconds = float("inf")  # that the last run took
        self.started_at = 0.0

    @property
    def fault(self) -> str:
        if self._is_busy() and (seconds := time.monotonic() - self.started_at) > MAX_RUN:
            return f"the detector has not answered for {seconds:.0f} s, so no new object is found"
        return self.source.fault

    def configure(self, settings: Settings) -> None:
        self.source.configure(settings)

    def propose(self, frame: Frame) -> Proposals | None:
        if not self.running:
            self.started_at = time.monotonic()
            running = self.thread.submit(self._run, frame)
            if self.seconds < self.interval():
                return running.result()
            self.running, self.awaited, self.lags = running, frame.time, True
        return None

    def overdue(self, frame: Frame) -> tuple[float, Proposals] | None:
        found = self.finish() if self.running and self.running.done() else None
        return (self.awaited, found) if found else None

    def finish(self) -> Proposals | None:
        """Wait for the run that has begun."""
        running, self.running, self.lags = self.running, None, False
        return running.result() if running else None

    def _is_busy(self) -> bool:
        return bool(self.running and not self.running.done())

    def _run(self, frame: Frame) -> Proposals | None:
        started = time.monotonic()
        found = self.source.propose(frame)
        self.seconds = time.monotonic() - started
        return found
