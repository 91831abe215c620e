"""A bag's messages, from all its files, whole or cut off."""

import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from planet_tracker_ros.bags.entries import Channel, Entry
from planet_tracker_ros.bags.files import kind_of, missing_files, readable, storage_files
from planet_tracker_ros.bags.foreign_mcap import is_foreign_mcap, read_foreign_mcap
from planet_tracker_ros.bags.limits import expand_zstd
from planet_tracker_ros.bags.salvage_mcap import salvage_mcap
from planet_tracker_ros.bags.salvage_ros1 import salvage_ros1
from planet_tracker_ros.bags.salvage_sqlite import salvage_sqlite
from planet_tracker_ros.bags.types import FIRST_TRACK, make, type_store
from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.messages.video import as_packet

SALVAGE = {".mcap": salvage_mcap, ".db3": salvage_sqlite, ".bag": salvage_ros1}
ZSTD = b"\x28\xb5\x2f\xfd"
# We read the fields of these by their standard names, and their definitions take time to parse.
STANDARD = ("sensor_msgs/", "tf2_msgs/", "vision_msgs/")


class Storage:
    """`counts` has the messages of each channel, and `start` and `end` are in nanoseconds."""

    def __init__(self, path: Path, warn: Callable[[str, str], None]) -> None:
        self.path, self.counts = path, Counter[Channel]()
        self.start, self.end = 2**63, 0
        scratch = Path(tempfile.mkdtemp(prefix="planet-tracker-"))
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self.files = {readable(file, scratch): True for file in storage_files(path)}  # if whole
        faults = [f"{name} is missing" for name in missing_files(path)]
        for file in self.files:
            try:
                self._count_whole(file)
            except Exception as error:  # a damaged file fails in any of several libraries
                self.files[file] = False
                count, cause = self._count(SALVAGE[kind_of(file)](file)), first_line(error)
                faults.append(
                    f"{file.name} is cut off or damaged ({cause}): {count} messages are whole"
                )
        if not self.counts:
            raise TrackerError(f"cannot read the bag {path}: {'; '.join(faults) or 'it is empty'}")
        if faults:
            warn("recording", f"{path}: {'; '.join(faults)}")

    def topics(self, *kinds: str) -> list[str]:
        return sorted({channel.topic for channel in self.counts if channel.kind in kinds})

    def count(self, topic: str) -> int:
        return sum(count for channel, count in self.counts.items() if channel.topic == topic)

    def entries(self, topics: Collection[str]) -> Iterator[Entry]:
        for file, whole in self.files.items():
            if not whole:
                yield from (e for e in SALVAGE[kind_of(file)](file) if e.channel.topic in topics)
                continue
            try:
                if is_foreign_mcap(file):
                    yield from read_foreign_mcap(file, topics)
                    continue
                with _reader(file) as reader:
                    wanted = {c.id: c for c in reader.connections if c.topic in topics}
                    channels = {number: _channel(c, reader) for number, c in wanted.items()}
                    for link, time, data in reader.messages([*wanted.values()]) if wanted else ():
                        yield Entry(channels[link.id], time, data)
            except Exception as error:
                raise TrackerError(
                    f"cannot read the bag {self.path}: {first_line(error)}"
                ) from error

    def _count_whole(self, file: Path) -> None:
        if is_foreign_mcap(file):
            self._count(read_foreign_mcap(file))
            return
        with _reader(file) as reader:
            for connection in reader.connections:
                self.counts += Counter({_channel(connection, reader): connection.msgcount})
            self.start = min(self.start, reader.start_time)
            self.end = max(self.end, reader.end_time)

    def _count(self, entries: Iterator[Entry]) -> int:
        """Nothing is counted unless all can be read."""
        counts = Counter[Channel]()
        start, end = self.start, self.end
        for channel, time, _ in entries:
            counts[channel] += 1
            start, end = min(start, time), max(end, time)
        self.counts += counts
        self.start, self.end = start, end
        return counts.total()


def decode(entry: Entry) -> Any:
    """A message of a video comes as a Packet."""
    channel, data = entry.channel, entry.data
    try:
        if channel.is_ros1:
            message = _own_types(channel.kind, channel.definition).deserialize_ros1(
                data, channel.kind
            )
        else:
            message = _from_cdr(expand_zstd(data) if data[:4] == ZSTD else data, channel)
    except Exception as error:  # rosbags lets struct's and NumPy's errors through
        raise TrackerError(
            f"a message on {channel.topic} is damaged: {first_line(error)}"
        ) from error
    for name in "DKRP" if channel.is_ros1 else "":  # ROS 1's CameraInfo has capitals
        if hasattr(message, name):
            setattr(message, name.lower(), getattr(message, name))
    return as_packet(message, make) or message


def _from_cdr(data: bytes, channel: Channel) -> Any:
    """The bag's own definition wins, since our messages have gained fields."""
    kind = channel.kind
    if channel.definition and not kind.startswith(STANDARD):
        with suppress(Exception):  # some writers leave out the types that it refers to
            return _own_types(kind, channel.definition).deserialize_cdr(data, kind)
    if kind.startswith("planet_tracker_msgs/"):
        with suppress(Exception):
            return type_store().deserialize_cdr(data, kind)
        return type_store(FIRST_TRACK).deserialize_cdr(data, kind)
    return type_store().deserialize_cdr(data, kind)


def _reader(file: Path) -> Any:
    return rosbag1.Reader(file) if kind_of(file) == ".bag" else rosbag2.Reader(file)


def _channel(connection: Any, reader: Any) -> Channel:
    form, text = connection.msgdef
    definition = text if form == MessageDefinitionFormat.MSG else ""
    is_ros1 = isinstance(reader, rosbag1.Reader)
    return Channel(connection.topic, connection.msgtype, definition, is_ros1)


@cache
def _own_types(kind: str, definition: str) -> Typestore:
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, kind))
    return store
