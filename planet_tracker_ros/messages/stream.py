"""The latest messages of a sensor that runs beside the camera."""

from collections import deque
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.stamps import seconds_of

KEPT = 30


class Stream:
    """A message within `same_moment` of an image ends the wait. One within `tolerance` is used."""

    def __init__(self, name: str, same_moment: float, tolerance: float) -> None:
        self.name, self.same_moment, self.tolerance = name, same_moment, tolerance
        self.messages: deque[Any] = deque(maxlen=KEPT)

    def lag(self, stamp: float) -> float:
        """Positive while a nearer message may still come."""
        return stamp - self.same_moment - seconds_of(self.messages[-1]) if self.messages else 0.0

    def nearest(self, stamp: float) -> Any:
        if not self.messages:
            raise TrackerError(f"no {self.name} has arrived")
        message = min(self.messages, key=lambda each: abs(seconds_of(each) - stamp))
        offset = seconds_of(message) - stamp
        if abs(offset) > self.tolerance:
            raise TrackerError(f"the nearest {self.name} is {offset:+.3f} s from the image's stamp")
        return message
