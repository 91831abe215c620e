"""Hands images from the callbacks' thread to the tracker's."""

import threading
import time
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.messages.patience import LONGEST_WAIT
from planet_tracker_ros.messages.stamps import OUT_OF_ORDER, seconds_of
from planet_tracker_ros.messages.video import as_packet
from planet_tracker_ros.node import message_types
from planet_tracker_ros.node.health import Health
from planet_tracker_ros.node.packet_queue import PacketQueue

MOST_WAITING, ARRIVALS = 32, 4
LONGEST_BACKLOG = 0.06  # seconds of work; with more than that, the newest image wins


class Arrival(NamedTuple):
    image: Any
    number: int
    time: float  # by time.monotonic


class Inbox:
    """Several images may wait at once, so a late input costs latency and no frames."""

    def __init__(
        self, assembler: Assembler, health: Health, make: Make = message_types.make
    ) -> None:
        self.make = make
        self.assembler, self.health, self.changed = assembler, health, threading.Condition()
        self.waiting: deque[Arrival] = deque()
        self.number, self.stamp = 0, 0.0
        self.arrivals: deque[float] = deque(maxlen=ARRIVALS)
        self.video = PacketQueue(self.guarded(self.add_image), health)

    def guarded(self, handler: Callable[[Any], None]) -> Callable[[Any], None]:
        """Make a callback of a function that changes the assembler or the inbox."""

        def callback(message: Any) -> None:
            with self.changed:
                handler(message)
                if self.waiting:
                    self.changed.notify()

        return callback

    def add_image(self, message: Any) -> None:
        """A video's packet comes back here as an image, once it is decoded."""
        if packet := as_packet(message, self.make):
            self.video.add(packet)
            return
        stamp = seconds_of(message)
        # A bag that loops starts its det.txt again too.
        self.number = 1 if stamp < self.stamp - OUT_OF_ORDER else self.number + 1
        self.stamp = stamp
        self.arrivals.append(time.monotonic())
        self.waiting.append(Arrival(message, self.number, self.arrivals[-1]))
        self.health.note_image()
        self._drop(len(self.waiting) - MOST_WAITING)

    def interval(self) -> float:
        """Seconds between two images: the shortest of the last few, or 0."""
        with self.changed:
            return min((after - before for before, after in pairwise(self.arrivals)), default=0.0)

    def clear(self) -> None:
        with self.changed:
            self.waiting.clear()
            self.video.clear("the video was paused")

    def take(self, timeout: float, work: float) -> tuple[Callable[[], Frame], Arrival] | None:
        """What decodes the next frame, if one is ready in time. `work` is a frame's seconds."""
        deadline = time.monotonic() + timeout
        with self.changed:
            while not (ready := self._count_ready()):
                if time.monotonic() >= deadline:
                    return None
                overdue = self.waiting[0].time + LONGEST_WAIT if self.waiting else deadline
                self.changed.wait(min(deadline, overdue) - time.monotonic())
            if ready * work > LONGEST_BACKLOG:
                self._drop(ready - 1)
            arrival = self.waiting.popleft()
            return self.assembler.gather(arrival.image, arrival.number), arrival

    def _count_ready(self) -> int:
        """An image stops waiting when a later one is ready."""
        for count in range(len(self.waiting), 0, -1):
            image, _, arrived = self.waiting[count - 1]
            if time.monotonic() >= arrived + LONGEST_WAIT or self.assembler.is_ready(image):
                return count
        return int(len(self.waiting) == MOST_WAITING)

    def _drop(self, count: int) -> None:
        for _ in range(count):
            self.waiting.popleft()
            self.health.count("dropped")
