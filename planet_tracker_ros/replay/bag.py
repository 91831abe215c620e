"""A bag's frames, assembled just as the live node assembles them."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.bags.entries import Entry
from planet_tracker_ros.bags.storage import Storage, decode
from planet_tracker_ros.bags.topics import find_topics
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.patience import LONGEST_WAIT
from planet_tracker_ros.messages.stamps import USUAL_INTERVAL, seconds_of
from planet_tracker_ros.messages.transforms import KEPT_SECONDS
from planet_tracker_ros.messages.video import Packet
from planet_tracker_ros.messages.zstd_transport import unpacked
from planet_tracker_ros.replay.camera_topic import CameraTopic
from planet_tracker_ros.replay.recording import Faults, Span
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

MOST_WAITING = 64  # a bag's times may stand still
RATE_SAMPLES = 31  # images
MAX_INTERVAL_RATIO = 3  # to the median; a longer one is a pause, and not the camera's rate
MAX_CLOCK_WAIT = 10**9  # nanoseconds


class Bag:
    """Its span goes by the times of recording, as the offsets of ros2 bag play do."""

    def __init__(
        self, path: Path, settings: Settings, asked: Topics, span: Span, preferred: Topics
    ) -> None:
        self.settings, self.span, self.faults = settings, span, Faults()
        self.storage = storage = Storage(path, self.faults)
        self.topics = find_topics(storage, asked, preferred, settings)
        self.length = storage.count(self.topics.image)
        self.start = self._start()
        self.rate = self._rate()

    def _rate(self) -> float:
        """The camera's, from the stamps of its first images, or from their times of recording."""
        stamps, times = [], []
        for entry in itertools.islice(self.storage.entries([self.topics.image]), RATE_SAMPLES):
            times.append(entry.time * 1e-9)
            with suppress(TrackerError):
                stamps.append(seconds_of(decode(entry)))
        return 1 / (_mean_interval(stamps) or _mean_interval(times) or USUAL_INTERVAL)

    def __iter__(self) -> Iterator[Frame]:
        assembler = Assembler(self.settings, self.topics, self.faults)
        for number, image in self._images_when_ready(assembler):
            try:
                frame = assembler.gather(image, number)()
            except TrackerError as error:
                self.faults("image", f"skipping image {number}: {error}")
            else:
                yield frame

    def stamps(self) -> dict[int, float]:
        stamps = {}
        message = None
        for number, entry in enumerate(self.storage.entries([self.topics.image]), 1):
            if self.span.holds(self._offset(entry)):
                with suppress(TrackerError):
                    message = decode(entry)
                    stamps[number] = seconds_of(message)
        if isinstance(message, Packet):  # they may be shown in another order than they are sent
            return dict(zip(stamps, sorted(stamps.values()), strict=True))
        return stamps

    def _start(self) -> int:
        """What is recorded before a simulation's clock first ticks gets the time 0."""
        if self.storage.start:
            return self.storage.start
        entries = self.storage.entries({channel.topic for channel in self.storage.counts})
        first = next((entry.time for entry in entries if entry.time), 0)
        return first if first > MAX_CLOCK_WAIT else 0

    def _offset(self, entry: Entry) -> float:
        return max(0, entry.time - self.start) * 1e-9

    def _images_when_ready(self, assembler: Assembler) -> Iterator[tuple[int, Any]]:
        waiting: deque[tuple[float, int, Any]] = deque()
        handlers = self._handlers(assembler)
        lasting = {self.topics.camera_info, self.topics.depth_info, self.topics.tf_static}
        camera = CameraTopic(self.span, self.faults)
        for entry in self.storage.entries({self.topics.image, *handlers}):
            topic, now = entry.channel.topic, self._offset(entry)
            if self.span.is_over(now) and not waiting:
                break
            if topic == self.topics.image:
                waiting.extend((now + LONGEST_WAIT, *each) for each in camera.images(entry, now))
            elif topic in lasting or not self.span.awaits(now + KEPT_SECONDS):
                try:
                    handlers[topic](decode(entry))
                except TrackerError as error:
                    self.faults("message", str(error))
            while waiting and (
                now > waiting[0][0]
                or len(waiting) > MOST_WAITING
                or assembler.is_ready(waiting[0][2])
            ):
                yield waiting.popleft()[1:]
        yield from (each[1:] for each in waiting)
        yield from camera.remaining()

    def _handlers(self, assembler: Assembler) -> dict[str, Callable[[Any], None]]:
        topics = self.topics
        return {  # aligned depth may share the image's camera_info, so that comes second
            topics.depth_info: assembler.add_depth_info,
            topics.camera_info: assembler.add_camera_info,
            topics.depth: lambda message: assembler.depths.add(unpacked(message)),
            topics.cloud: assembler.clouds.add,
            topics.proposals: assembler.proposals.add,
            topics.tf: assembler.add_transforms,
            topics.tf_static: partial(assembler.add_transforms, static=True),
        }


def _mean_interval(times: list[float]) -> float:
    """Or 0, if the times mostly stand still."""
    intervals = np.diff(sorted(times))
    if not len(intervals):
        return 0.0
    return float(intervals[intervals <= MAX_INTERVAL_RATIO * np.median(intervals)].mean())
