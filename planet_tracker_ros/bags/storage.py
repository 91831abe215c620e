"""A bag's messages, from all its files, whole or cut off."""

import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from planet_tracker_ros.bags.entries import Channel, Entry
from planet_tracker_ros.bags.files import kind_of, missing_files, readable, storage_files
from planet_tracker_ros.bags.salvage_mcap import salvage_mcap
from planet_tracker_ros.bags.salvage_ros1 import salvage_ros1
from planet_tracker_ros.bags.salvage_sqlite import salvage_sqlite
from planet_tracker_ros.bags.types import type_store
from planet_tracker_ros.errors import TrackerError, first_line

SALVAGE = {".mcap": salvage_mcap, ".db3": salvage_sqlite, ".bag": salvage_ros1}
ZSTD = b"\x28\xb5\x2f\xfd"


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
                self._count_indexed(file)
            except Exception as error:  # a damaged file fails in any of several libraries
                self.files[file] = False
                count, cause = self._count_salvaged(file), first_line(error)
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
                with _reader(file) as reader:
                    wanted = {c.id: c for c in reader.connections if c.topic in topics}
                    channels = {number: _channel(c, reader) for number, c in wanted.items()}
                    for link, time, data in reader.messages([*wanted.values()]) if wanted else ():
                        yield Entry(channels[link.id], time, data)
            except Exception as error:
                raise TrackerError(
                    f"cannot read the bag {self.path}: {first_line(error)}"
                ) from error

    def _count_indexed(self, file: Path) -> None:
        with _reader(file) as reader:
            for connection in reader.connections:
                self.counts += Counter({_channel(connection, reader): connection.msgcount})
            self.start = min(self.start, reader.start_time)
            self.end = max(self.end, reader.end_time)

    def _count_salvaged(self, file: Path) -> int:
        before = self.counts.total()
        for channel, time, _ in SALVAGE[kind_of(file)](file):
            self.counts[channel] += 1
            self.start, self.end = min(self.start, time), max(self.end, time)
        return self.counts.total() - before


def decode(entry: Entry) -> Any:
    channel, data = entry.channel, entry.data
    try:
        if not channel.definition:
            if data[:4] == ZSTD:
                data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
            return type_store().deserialize_cdr(data, channel.kind)
        message = _ros1_types(channel.kind, channel.definition).deserialize_ros1(data, channel.kind)
    except Exception as error:  # rosbags lets struct's and NumPy's errors through
        raise TrackerError(
            f"a message on {channel.topic} is damaged: {first_line(error)}"
        ) from error
    for name in "DKRP":  # ROS 1's CameraInfo has capitals
        if hasattr(message, name):
            setattr(message, name.lower(), getattr(message, name))
    return message


def _reader(file: Path) -> Any:
    return rosbag1.Reader(file) if kind_of(file) == ".bag" else rosbag2.Reader(file)


def _channel(connection: Any, reader: Any) -> Channel:
    definition = connection.msgdef.data if isinstance(reader, rosbag1.Reader) else ""
    return Channel(connection.topic, connection.msgtype, definition)


@cache
def _ros1_types(kind: str, definition: str) -> Typestore:
    store = get_typestore(Stores.EMPTY)
    store.register(get_types_from_msg(definition, kind))
    return store
