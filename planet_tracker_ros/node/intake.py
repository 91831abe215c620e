"""From the inbox to a frame that is decoded and encoded."""

import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from statistics import median_high
from typing import NamedTuple

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.node.inbox import Arrival, Inbox
from planet_tracker_ros.tracker import Tracker
from planet_tracker_ros.tracker.history import Moment

WORKS = 5


class Seen(NamedTuple):
    frame: Frame
    moment: Moment
    arrival: Arrival
    decoding: float  # seconds
    looking: float


class Intake:
    """If `overlapped`, a thread begins on the next image while the caller tracks this one."""

    def __init__(self, tracker: Tracker, inbox: Inbox, overlapped: bool) -> None:
        self.tracker, self.inbox = tracker, inbox
        self.thread = ThreadPoolExecutor(1) if overlapped else None
        self.coming: Future[Seen | None] | None = None
        self.works = deque([0.0], maxlen=WORKS)  # seconds that the last frames took in all
        self.busy_since: float | None = None

    def next(self, timeout: float) -> Seen | None:
        coming, self.coming = self.coming, None
        seen = coming.result() if coming else self._take(timeout)
        if self.thread and seen:
            self.coming = self.thread.submit(self._take, timeout)
        return seen

    def _take(self, timeout: float) -> Seen | None:
        taken = self.inbox.take(timeout, median_high(self.works.copy()))
        if not taken:
            return None
        (decode, arrival), began = taken, time.monotonic()
        self.busy_since = began
        try:
            frame, decoded = decode(), time.monotonic()
            moment, looked = self.tracker.look(frame), time.monotonic()
            return Seen(frame, moment, arrival, decoded - began, looked - decoded)
        finally:
            self.busy_since = None
