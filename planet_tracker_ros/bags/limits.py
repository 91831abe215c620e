"""Reading by lengths that damage may have made enormous."""

import io
from typing import IO

import lz4.frame
import zstandard

MAX_RECORD_BYTES = 2**29  # the largest image that we take is about half of it
BLOCK_BYTES = 2**22
MAX_LZ4_RATIO = 256


def read_at_most(file: IO[bytes], length: int) -> bytes:
    """It takes memory only for what is there."""
    blocks = []
    left = min(length, MAX_RECORD_BYTES)
    while left and (block := file.read(min(left, BLOCK_BYTES))):
        blocks.append(block)
        left -= len(block)
    return b"".join(blocks)


def expand_zstd(data: bytes) -> bytes:
    """As far as the data goes, which may be cut off."""
    reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data))
    return read_at_most(reader, MAX_RECORD_BYTES)


def expand_lz4(data: bytes) -> bytes:
    limit = min(MAX_LZ4_RATIO * len(data), MAX_RECORD_BYTES)
    return lz4.frame.LZ4FrameDecompressor().decompress(data, limit)
