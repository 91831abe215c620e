"""Every whole message of an MCAP file that has no index, or no end."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from rosbags.typesys.msg import normalize_msgtype

from planet_tracker_ros.bags.entries import Channel, Entry

MAGIC = b"\x89MCAP0\r\n"
RECORD, CHUNK = struct.Struct("<BQ"), struct.Struct("<28xI")  # a chunk's ends in a text's length
LARGEST_RECORD = 2**31


def salvage_mcap(path: Path) -> Iterator[Entry]:
    schemas, channels = {}, {}
    damage = (McapError, struct.error, KeyError, ValueError, RuntimeError, zstandard.ZstdError)
    with path.open("rb") as file, suppress(*damage):
        for opcode, body in _records(file) if file.read(len(MAGIC)) == MAGIC else ():
            stream = ReadDataStream(io.BytesIO(body))
            if opcode == Opcode.SCHEMA:
                schema = records.Schema.read(stream)
                schemas[schema.id] = schema
            elif opcode == Opcode.CHANNEL:
                channel = records.Channel.read(stream)
                if known := schemas.get(channel.schema_id):
                    definition = known.data.decode() if known.encoding == "ros1msg" else ""
                    kind = normalize_msgtype(known.name)
                    channels[channel.id] = Channel(channel.topic, kind, definition)
            elif opcode == Opcode.MESSAGE:
                message = records.Message.read(stream, len(body))
                if message.channel_id in channels:
                    yield Entry(channels[message.channel_id], message.log_time, message.data)


def _records(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Unlike the library's reader, it also opens a chunk that is cut short."""
    while len(start := file.read(RECORD.size)) == RECORD.size:
        opcode, length = RECORD.unpack(start)
        if not opcode or length > LARGEST_RECORD:
            return
        body = file.read(length)
        if opcode == Opcode.CHUNK:
            end = CHUNK.size + CHUNK.unpack_from(body)[0]
            yield from _records(io.BytesIO(_expanded(body[CHUNK.size : end], body[end + 8 :])))
        elif len(body) == length:
            yield opcode, body


def _expanded(compression: bytes, data: bytes) -> bytes:
    if compression == b"zstd":
        return zstandard.ZstdDecompressor().decompressobj().decompress(data)
    return lz4.frame.LZ4FrameDecompressor().decompress(data) if compression == b"lz4" else data
