"""Tracks a recording with its later frames being read, encoded and detected in meanwhile.

The tracks are those that `Tracker.update` alone gives.
"""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.tracker.tracker import Ahead, Tracker
from planet_tracker_ros.tracker.tracks import Result

MOST_AHEAD = 18  # frames: two of the detector's usual periods
CROWD = 100  # slots
MOST_BYTES = 150e6  # of images that wait


def prepare_ahead(tracker: Tracker, first: Frame) -> None:
    """The graphs that take longest get every core."""
    decoders = ("follow", "decode", "identify") * (tracker.settings.max_tracks > CROWD)
    tracker.engine.runtime.greedy = ("detector", "depth_model", *decoders)
    tracker.prepare(first)


def track_ahead(
    tracker: Tracker, frames: Iterable[Frame]
) -> Generator[tuple[Frame, Result, float], None, None]:
    """Each frame with its result, and the seconds of work that it took in all threads."""
    reader, detector = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    source = _begun(tracker, frames, detector)
    coming = deque([reader.submit(next, source, None)])
    try:
        while begun := coming.popleft().result():
            frame, looked, detecting = begun
            while len(coming) < np.clip(MOST_BYTES // frame.image.nbytes, 2, MOST_AHEAD):
                coming.append(reader.submit(next, source, None))
            if not looked:
                yield frame, *_timed(tracker.update, frame)
                continue
            (moment, looking), (found, finding) = (
                looked,
                detecting.result() if detecting else (None, 0),
            )
            result, tracking = _timed(tracker.update, frame, Ahead(moment, found))
            yield frame, result, looking + finding + tracking
    finally:
        for pool in (reader, detector):
            pool.shutdown(cancel_futures=True)


def _begun(
    tracker: Tracker, frames: Iterable[Frame], detector: ThreadPoolExecutor
) -> Iterator[tuple[Frame, Any, Future | None]]:
    before, detected_at = tracker.state.stamp or -np.inf, tracker.state.detected_at
    for frame in frames:
        if tracker.engine.runtime.replays:  # a GPU's buffers hold one frame
            yield frame, None, None
            continue
        looked, detecting = _timed(tracker.look, frame), None
        if tracker.detector.is_slow and (
            frame.time < before or tracker.is_due(frame.time - detected_at)
        ):
            detecting = detector.submit(
                _timed, tracker.detector.propose, tracker.shown(frame, looked[0])
            )
            detected_at = frame.time
        before = frame.time
        yield frame, looked, detecting


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started
