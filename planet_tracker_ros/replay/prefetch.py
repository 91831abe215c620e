"""Reads the next frames while the tracker works on this one."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor

from planet_tracker_ros.frame import Frame

AHEAD = 4


def prefetched(frames: Iterable[Frame]) -> Generator[Frame, None, None]:
    source = iter(frames)
    with ThreadPoolExecutor(1) as reader:
        coming = deque(reader.submit(next, source, None) for _ in range(AHEAD))
        while frame := coming.popleft().result():
            coming.append(reader.submit(next, source, None))
            yield frame
