"""What the node knows about how it is doing."""

import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import NamedTuple

WINDOW = 5.0  # seconds that rates, timings and faults are reported for
LOG_SECONDS = 10.0  # between two warnings on one subject
MOST_KEPT = 2000


class Timing(NamedTuple):
    """Of one frame, in seconds."""

    latency: float  # from the image's arrival to the last message for it
    tracking: float  # of that, inside the tracker
    age: float  # from the image's stamp to the last message, by ROS's clock


class Fault(NamedTuple):
    text: str
    time: float  # by time.monotonic
    frame: int  # that was being tracked, by their count


class Snapshot(NamedTuple):
    image_rate: float
    output_rate: float
    timings: list[Timing]
    counts: Counter[str]
    faults: dict[str, str]  # by subject
    facts: dict[str, str]


class Health:
    """Any thread may call it.

    A fault shows for WINDOW seconds, and then until a later frame has been tracked without it.
    """

    def __init__(self, log: Callable[[str], object]) -> None:
        self.log, self.lock = log, threading.Lock()
        self.counts: Counter[str] = Counter()
        self.facts: dict[str, str] = {}
        self.faults: dict[str, Fault] = {}
        self.logged_at: dict[str, float] = {}
        self.images: deque[float] = deque(maxlen=MOST_KEPT)
        self.frames: deque[tuple[float, Timing]] = deque(maxlen=MOST_KEPT)

    def warn(self, subject: str, text: str) -> None:
        with self.lock:
            now = time.monotonic()
            self.faults[subject] = Fault(text, now, self.counts["tracked"] + 1)
            if now >= self.logged_at.get(subject, -LOG_SECONDS) + LOG_SECONDS:
                self.logged_at[subject] = now
                self.log(text)

    def clear(self, subject: str) -> None:
        with self.lock:
            self.faults.pop(subject, None)

    def clear_all(self) -> None:
        with self.lock:
            self.faults.clear()

    def count(self, name: str, more: int = 1) -> None:
        with self.lock:
            self.counts[name] += more

    def state(self, **facts: str) -> None:
        with self.lock:
            self.facts.update(facts)

    def note_image(self) -> None:
        with self.lock:
            self.counts["received"] += 1
            self.images.append(time.monotonic())

    def note_frame(self, timing: Timing) -> None:
        with self.lock:
            self.counts["tracked"] += 1
            self.frames.append((time.monotonic(), timing))

    def snapshot(self) -> Snapshot:
        with self.lock:
            since = time.monotonic() - WINDOW
            frames = [frame for frame in self.frames if frame[0] > since]
            faults = {
                subject: fault.text
                for subject, fault in self.faults.items()
                if fault.time > since or fault.frame >= self.counts["tracked"]
            }
            return Snapshot(
                _rate([moment for moment in self.images if moment > since]),
                _rate([moment for moment, _ in frames]),
                [timing for _, timing in frames],
                self.counts.copy(),
                faults,
                self.facts.copy(),
            )


def _rate(moments: list[float]) -> float:
    return (len(moments) - 1) / (moments[-1] - moments[0]) if len(set(moments)) > 1 else 0.0
