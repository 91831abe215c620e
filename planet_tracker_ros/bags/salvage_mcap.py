"""Every whole message of an MCAP file that has no index, or no end."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode

from planet_tracker_ros.bags.entries import Entry
from planet_tracker_ros.bags.foreign_mcap import channel_of
from planet_tracker_ros.bags.limits import MAX_RECORD_BYTES, expand_lz4, expand_zstd, read_at_most

MAGIC = b"\x89MCAP0\r\n"
RECORD, CHUNK = struct.Struct("<BQ"), struct.Struct("<28xI")  # a chunk's ends in a text's length
EXPANDERS = {b"zstd": expand_zstd, b"lz4": expand_lz4}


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
                    channels[channel.id] = channel_of(channel, known)
            elif opcode == Opcode.MESSAGE:
                message = records.Message.read(stream, len(body))
                if message.channel_id in channels:
                    yield Entry(channels[message.channel_id], message.log_time, message.data)


def _records(file: BinaryIO, in_chunk: bool = False) -> Iterator[tuple[int, bytes]]:
    """Unlike the library's reader, it also opens a chunk that is cut short."""
    while len(start := file.read(RECORD.size)) == RECORD.size:
        opcode, length = RECORD.unpack(start)
        if not opcode or length > MAX_RECORD_BYTES or (in_chunk and opcode == Opcode.CHUNK):
            return
        body = read_at_most(file, length)
        if opcode == Opcode.CHUNK:
            end = CHUNK.size + CHUNK.unpack_from(body)[0]
            expand = EXPANDERS.get(body[CHUNK.size : end], bytes)
            yield from _records(io.BytesIO(expand(body[end + 8 :])), in_chunk=True)
        elif len(body) == length:
            yield opcode, body
