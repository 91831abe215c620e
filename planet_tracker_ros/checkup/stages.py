"""Where a frame's time goes."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.tracker import Tracker

READING, REST = "reading the input", "filters, assignment, tracks"


class Stopwatch:
    """A stage's time leaves out the stages inside it."""

    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.counted = 0.0

    def timed(self, stage: str, work: Callable[..., Any], *arguments: Any) -> Any:
        started, before = time.perf_counter(), self.counted
        result = work(*arguments)
        whole = time.perf_counter() - started
        self.seconds[stage].append(whole - (self.counted - before))
        self.counted = before + whole
        return result

    @contextmanager
    def watching(self, stage: str, owner: object, method: str) -> Iterator[None]:
        work = getattr(owner, method)
        setattr(owner, method, lambda *arguments: self.timed(stage, work, *arguments))
        try:
            yield
        finally:
            setattr(owner, method, work)


def time_stages(tracker: Tracker, frames: Iterable[Frame]) -> dict[str, list[float]]:
    """The seconds of each run of each stage, with one frame tracked at a time."""
    watch, engine, source = Stopwatch(), tracker.engine, iter(frames)
    whole = engine.runtime.replays and not engine.model.fixed
    stages = [
        ("resizing, depth", tracker, "look"),
        ("detector", tracker.detector, "propose_with"),
        ("point map, FENet, decoder" if whole else "decoder", engine, "decode"),
        ("ID decoder", engine, "identify"),
        ("seeding", engine, "seed"),
        *([] if whole else [("point map, FENet", engine, "encode")]),
    ]
    with ExitStack() as stack:
        for stage in stages:
            stack.enter_context(watch.watching(*stage))
        while frame := watch.timed(READING, next, source, None):
            watch.timed(REST, tracker.update, frame)
    watch.seconds[READING].pop()
    return watch.seconds
