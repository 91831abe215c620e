"""Every whole message of a ROS 1 bag that has no index, as a .bag.active has none."""

import bz2
import io
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from rosbags.typesys.msg import normalize_msgtype

from planet_tracker_ros.bags.entries import Channel, Entry
from planet_tracker_ros.bags.limits import MAX_RECORD_BYTES, expand_lz4, read_at_most

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CONNECTION = b"\x02", b"\x05", b"\x07"
EXPANDERS: dict[bytes, Callable[[bytes], bytes]] = {
    b"bz2": lambda data: bz2.BZ2Decompressor().decompress(data, MAX_RECORD_BYTES),
    b"lz4": expand_lz4,
}
OPEN_CHUNK = 2**26  # bytes that are read for a compressed chunk whose size was never written


def salvage_ros1(path: Path) -> Iterator[Entry]:
    channels = {}
    with (
        path.open("rb") as file,
        suppress(KeyError, ValueError, RuntimeError, OSError, struct.error),
    ):
        for header, body in _records(file) if file.read(len(MAGIC)) == MAGIC else ():
            if header[b"op"] == CONNECTION:
                about, topic = _fields(body), "/" + header[b"topic"].decode().lstrip("/")
                kind, definition = about[b"type"].decode(), about[b"message_definition"].decode()
                channels[header[b"conn"]] = Channel(
                    topic, normalize_msgtype(kind), definition, is_ros1=True
                )
            elif header[b"op"] == MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield Entry(channels[header[b"conn"]], seconds * 10**9 + nanoseconds, body)


def _records(file: BinaryIO, in_chunk: bool = False) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while header := _fields(read_at_most(file, _length(file))):
        length = _length(file)
        if header[b"op"] != CHUNK:
            if 0 < len(body := read_at_most(file, length)) == length:
                yield header, body
        elif not in_chunk and (expand := EXPANDERS.get(header[b"compression"])):
            chunk = expand(read_at_most(file, length or OPEN_CHUNK))
            yield from _records(io.BytesIO(chunk), in_chunk=True)
        # A plain chunk's records simply follow its header.


def _fields(data: bytes) -> dict[bytes, bytes]:
    fields, stream = {}, io.BytesIO(data)
    while field := stream.read(_length(stream)):
        name, _, value = field.partition(b"=")
        fields[name] = value
    return fields


def _length(file: BinaryIO) -> int:
    return int.from_bytes(file.read(4), "little")
