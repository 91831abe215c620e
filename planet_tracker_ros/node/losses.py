"""Counts the images that are lost between the camera's driver and the node."""

import time
from collections import deque
from statistics import median_low
from typing import Any

import numpy as np

from planet_tracker_ros.messages.stamps import seconds_of

MAX_STAMPS = 300
MAX_GAP = 1.0  # seconds; with nothing at all for longer, the camera itself has paused
MAX_SILENCE = 0.5  # seconds without a camera_info, from a camera that is running


class Losses:
    """A driver sends a camera_info with each image's stamp, and one so small usually arrives.

    Calibrations that have stamps of their own say nothing about the images.
    """

    def __init__(self) -> None:
        self.stamps: deque[float] = deque(maxlen=MAX_STAMPS)
        self.last: tuple[float, int] | None = None  # the stamp and number of the last image
        self.shares_stamps = False
        self.lost_at = -np.inf  # a stamp
        self.heard_at = -MAX_SILENCE

    def add_camera_info(self, message: Any) -> None:
        self.stamps.append(seconds_of(message))
        self.heard_at = time.monotonic()

    def is_camera_running(self) -> bool:
        return time.monotonic() - self.heard_at < MAX_SILENCE

    def count_before(self, image: Any, number: int) -> int:
        """How many were lost since the last call. `number` counts all the images that arrive."""
        stamp = seconds_of(image)
        last = self.last
        self.last = stamp, number
        stamps = set(self.stamps.copy())  # another thread adds to them
        self.shares_stamps |= stamp in stamps or bool(last and last[0] in stamps)
        if not (last and self.shares_stamps) or number <= last[1]:
            return 0
        arrived = number - last[1]
        known = [last[0], *sorted(each for each in stamps if last[0] < each < stamp), stamp]
        if len(known) - 1 > arrived:
            self.lost_at = stamp
        if not 0 <= stamp - self.lost_at <= MAX_GAP or len(stamps) < 2:
            return 0
        # While images are being lost, so is some camera_info, and the gaps show that.
        period = median_low(np.diff(sorted(stamps)))
        gaps = np.diff(known)
        sent = np.where(gaps < MAX_GAP, np.rint(gaps / period), 1).clip(min=1).sum()
        return max(0, int(sent) - arrived)

    def restart(self) -> None:
        self.stamps.clear()
        self.last = None


def describe_loss(topic: str) -> str:
    return f"images on {topic} are lost in transport: their camera_info arrives without them"
