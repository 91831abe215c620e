"""What every kind of input gives."""

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Protocol

from planet_tracker_ros.frame import Frame

logger = logging.getLogger(__name__)


class Faults:
    """Counts what went wrong, and reports the first fault of each subject."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def __call__(self, subject: str, text: str) -> None:
        self.counts[subject] += 1
        if self.counts[subject] == 1:
            logger.warning("%s", text)


class Recording(Protocol):
    length: int  # images, as far as is known before reading
    rate: float
    faults: Faults

    def __iter__(self) -> Iterator[Frame]: ...
