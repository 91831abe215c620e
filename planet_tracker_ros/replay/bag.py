"""A bag's frames, assembled just as the live node assembles them."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from planet_tracker_ros.bags.storage import Storage, decode
from planet_tracker_ros.bags.topics import TF_TYPES, find_topics
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.patience import LONGEST_WAIT
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.transforms import KEPT_SECONDS
from planet_tracker_ros.replay.recording import Faults, Span
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

MOST_WAITING = 64  # a bag's times may stand still


class Bag:
    """Its span goes by the times of recording, as the offsets of ros2 bag play do."""

    def __init__(
        self, path: Path, settings: Settings, asked: Topics, span: Span, preferred: Topics
    ) -> None:
        self.settings, self.span, self.faults = settings, span, Faults()
        self.storage = storage = Storage(path, self.faults)
        self.topics = find_topics(storage, asked, preferred, settings)
        self.length = storage.count(self.topics.image)
        self.rate = max(self.length - 1, 1) / max((storage.end - storage.start) * 1e-9, 1e-2)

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
        for number, entry in enumerate(self.storage.entries([self.topics.image]), 1):
            if self.span.holds((entry.time - self.storage.start) * 1e-9):
                with suppress(TrackerError):
                    stamps[number] = seconds_of(decode(entry))
        return stamps

    def _images_when_ready(self, assembler: Assembler) -> Iterator[tuple[int, Any]]:
        waiting: deque[tuple[float, int, Any]] = deque()
        handlers, number = self._handlers(assembler), 0
        lasting = {self.topics.camera_info, self.topics.depth_info}
        for entry in self.storage.entries({self.topics.image, *handlers}):
            topic, now = entry.channel.topic, (entry.time - self.storage.start) * 1e-9
            number += topic == self.topics.image
            if self.span.is_over(now) and not waiting:
                return
            try:
                if topic == self.topics.image:
                    if self.span.holds(now):
                        waiting.append((now + LONGEST_WAIT, number, decode(entry)))
                elif (
                    topic in lasting
                    or _is_static(topic)
                    or not self.span.awaits(now + KEPT_SECONDS)
                ):
                    handlers[topic](decode(entry))
            except TrackerError as error:
                self.faults("image" if topic == self.topics.image else "message", str(error))
            while waiting and (
                now > waiting[0][0]
                or len(waiting) > MOST_WAITING
                or assembler.is_ready(waiting[0][2])
            ):
                yield waiting.popleft()[1:]
        yield from (each[1:] for each in waiting)

    def _handlers(self, assembler: Assembler) -> dict[str, Callable[[Any], None]]:
        topics = self.topics
        return {  # aligned depth may share the image's camera_info, so that comes second
            topics.depth_info: assembler.add_depth_info,
            topics.camera_info: assembler.add_camera_info,
            topics.depth: assembler.depths.add,
            topics.cloud: assembler.clouds.add,
            topics.proposals: assembler.proposals.add,
            **{
                topic: partial(assembler.add_transforms, static=_is_static(topic))
                for topic in self.storage.topics(*TF_TYPES)
            },
        }


def _is_static(topic: str) -> bool:
    return topic.endswith("_static")
