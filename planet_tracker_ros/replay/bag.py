"""ROS 2 bags, read without ROS. Frames are assembled just as the live node assembles them."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.patience import LONGEST_WAIT
from planet_tracker_ros.replay.bag_types import type_store
from planet_tracker_ros.replay.recording import Faults
from planet_tracker_ros.replay.topics import TF_TYPE, find_topics
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics


def is_bag(path: Path) -> bool:
    return (path / "metadata.yaml").is_file() or path.suffix in (".mcap", ".db3")


class Bag:
    def __init__(self, path: Path, settings: Settings, asked: Topics) -> None:
        self.path, self.settings, self.faults = path, settings, Faults()
        self.types = type_store(Stores.ROS2_HUMBLE)  # for bags that hold no definitions
        with self._reader() as reader:
            self.topics = find_topics(reader, asked, settings)
            self.length = reader.topics[self.topics.image].msgcount
            self.rate = max(self.length - 1, 1) / max(reader.duration * 1e-9, 1e-2)

    def __iter__(self) -> Iterator[Frame]:
        assembler = Assembler(self.settings, self.topics, self.faults)
        for number, image in enumerate(self._images_when_ready(assembler), 1):
            try:
                frame = assembler.gather(image, number)()
            except TrackerError as error:
                self.faults("image", f"skipping image {number}: {error}")
            else:
                yield frame

    def _images_when_ready(self, assembler: Assembler) -> Iterator[Any]:
        waiting: deque[tuple[float, Any]] = deque()
        now, topics = 0.0, self.topics
        handlers = {  # aligned depth may share the image's camera_info, so that comes second
            topics.depth_info: assembler.add_depth_info,
            topics.camera_info: assembler.add_camera_info,
            topics.depth: assembler.depths.add,
            topics.cloud: assembler.clouds.add,
            topics.proposals: assembler.proposals.add,
            topics.image: lambda image: waiting.append((now + LONGEST_WAIT, image)),
        }
        for topic, now, message in self._messages(set(handlers)):  # noqa: B007
            add_transforms = partial(assembler.add_transforms, static=topic.endswith("_static"))
            handlers.get(topic, add_transforms)(message)
            while waiting and (now > waiting[0][0] or assembler.is_ready(waiting[0][1])):
                yield waiting.popleft()[1]
        yield from (image for _, image in waiting)

    def _messages(self, topics: set[str]) -> Iterator[tuple[str, float, Any]]:
        with self._reader() as reader:
            wanted = [c for c in reader.connections if c.topic in topics or c.msgtype == TF_TYPE]
            for connection, time, data in reader.messages(wanted):
                yield connection.topic, time * 1e-9, reader.deserialize(data, connection.msgtype)

    @contextmanager
    def _reader(self) -> Iterator[AnyReader]:
        try:
            with AnyReader([self.path], default_typestore=self.types) as reader:
                yield reader
        except TrackerError:
            raise
        except Exception as error:  # a damaged bag fails in any of several libraries
            raise TrackerError(f"cannot read the bag {self.path}: {first_line(error)}") from error
