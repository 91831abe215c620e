"""The latest messages of an input that runs beside the camera."""

import itertools
from collections import deque
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.patience import LONGEST_WAIT, Patience
from planet_tracker_ros.messages.stamps import seconds_of

KEPT = 30


class Stream:
    """A message within `same_moment` of an image ends the wait. One within `tolerance` is used."""

    def __init__(self, topic: str, same_moment: float, tolerance: float) -> None:
        self.topic, self.same_moment, self.tolerance = topic, same_moment, tolerance
        self.messages: deque[tuple[float, Any]] = deque(maxlen=KEPT)
        self.stamps: deque[float] = deque(maxlen=8)
        self.patience = Patience()

    def add(self, message: Any) -> None:
        self.stamps.append(seconds_of(message))
        self.messages.append((self.stamps[-1], message))

    def awaited(self, stamp: float) -> bool:
        return self._owes(stamp) and self.patience.lasts(self.stamps[-1])

    def is_live(self, stamp: float) -> bool:
        return bool(self.stamps) and abs(stamp - self.stamps[-1]) < LONGEST_WAIT

    def nearest(self, stamp: float) -> Any:
        self._pass(stamp)
        time, message = min(self.messages, key=lambda entry: abs(entry[0] - stamp))
        while len(self.messages) > 1 and self.messages[0][0] < stamp - self.tolerance:
            self.messages.popleft()
        if abs(time - stamp) > self.tolerance:
            raise TrackerError(
                f"the nearest on {self.topic} is {time - stamp:+.3f} s from the image's stamp"
            )
        return message

    def take_latest(self, stamp: float) -> tuple[float, Any] | None:
        """The newest message up to this moment that has not been taken, and how old it is."""
        self._pass(stamp)
        limit = stamp + self.same_moment
        due = [entry for entry in self.messages if entry[0] <= limit]
        self.messages = deque((entry for entry in self.messages if entry[0] > limit), KEPT)
        if abs(self.stamps[-1] - stamp) > self.tolerance:
            offset = self.stamps[-1] - stamp
            raise TrackerError(
                f"the newest on {self.topic} is {offset:+.3f} s from the image's stamp"
            )
        if not due:
            return None
        age = stamp - due[-1][0]
        return age * (age > self.same_moment), due[-1][1]

    def _pass(self, stamp: float) -> None:
        if not self.stamps:
            raise TrackerError(f"nothing has arrived on {self.topic}")
        self.patience.note(stamp, self.stamps[-1], self._owes(stamp))

    def _owes(self, stamp: float) -> bool:
        """Whether, at its own rate, it has a message to send for this moment or before."""
        if not self.stamps or self.stamps[-1] >= stamp - self.same_moment:
            return False
        steps = (after - before for before, after in itertools.pairwise(self.stamps))
        period = min((step for step in steps if step > 0), default=0.0)
        return self.stamps[-1] + period <= stamp + self.same_moment
