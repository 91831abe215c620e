"""What every kind of input gives."""

import logging
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame

logger = logging.getLogger(__name__)
ROUNDING = 1e-6  # seconds


class Faults:
    """Counts what went wrong, and reports the first fault of each subject."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.causes: dict[str, str] = {}  # the last of each subject

    def __call__(self, subject: str, text: str) -> None:
        self.counts[subject] += 1
        self.causes[subject] = text
        if self.counts[subject] == 1:
            logger.warning("%s", text)


@dataclass(frozen=True)
class Span:
    """Seconds from the start of a recording. Frames keep their numbers in the whole."""

    start: float = 0.0
    end: float = math.inf

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise TrackerError(
                f"the start must be from 0 to before the end, not {self.start:g} to {self.end:g}"
            )

    def awaits(self, seconds: float) -> bool:
        return bool(self.start) and seconds < self.start - ROUNDING

    def is_over(self, seconds: float) -> bool:
        return seconds >= self.end - ROUNDING

    def holds(self, seconds: float) -> bool:
        return not (self.awaits(seconds) or self.is_over(seconds))


class Recording(Protocol):
    length: int  # images in the whole, as far as is known before reading
    rate: float
    span: Span
    faults: Faults

    def __iter__(self) -> Iterator[Frame]: ...

    def stamps(self) -> dict[int, float]:
        """Of the images in the span, by number, without decoding them."""
