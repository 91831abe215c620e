"""Message stamps, and the time that the tracker runs by."""

import math
from typing import Any

from planet_tracker_ros.errors import TrackerError

OUT_OF_ORDER = 0.1  # seconds; a longer step back means that the clock has restarted
USUAL_INTERVAL = 1 / 30


def seconds_of(message: Any) -> float:
    stamp = message.header.stamp
    return stamp.sec + stamp.nanosec * 1e-9


def nanoseconds_of(message: Any) -> int:
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


class Timeline:
    def __init__(self) -> None:
        self.stamp = self.time = math.inf

    def restarts(self, stamp: float) -> bool:
        """True for the first image too."""
        return stamp < self.stamp - OUT_OF_ORDER

    def advance(self, stamp: float) -> float:
        """The stamp itself, unless stamps stand still: then time is taken to pass at 30 Hz."""
        if self.restarts(stamp):
            self.time = stamp
        elif stamp < self.stamp:
            raise TrackerError(f"it is stamped {self.stamp - stamp:.3f} s before the last one")
        else:
            self.time = max(stamp, self.time + USUAL_INTERVAL * (stamp == self.stamp))
        self.stamp = stamp
        return self.time
