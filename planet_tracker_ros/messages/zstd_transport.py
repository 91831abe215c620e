"""The messages of image_transport's zstd plugin: an Image's fields, and then its packed data."""

import struct
import zlib
from functools import cached_property
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import MOST_PIXELS

FIELDS = struct.Struct("<IIBII")  # height, width, is_bigendian, step, and the encoding's length
MAX_ENCODING_LENGTH = 40
MAX_BYTES = 8 * MOST_PIXELS
GZIP_MAGIC = b"\x1f\x8b"


class ZstdImage:
    """Stands in for the Image. Only one that is used is decompressed."""

    def __init__(self, message: Any) -> None:
        self.header = message.header
        content = memoryview(message.data)
        fields = bytes(content[: FIELDS.size]).ljust(FIELDS.size, b"\0")
        self.height, self.width, self.is_bigendian, self.step, length = FIELDS.unpack(fields)
        end = FIELDS.size + min(length, MAX_ENCODING_LENGTH)
        self.encoding = bytes(content[FIELDS.size : end]).decode(errors="replace")
        self.packed = content[end:]

    @cached_property
    def data(self) -> bytes:
        import zstandard  # a robot that runs an exported model need not have it

        limit = min(3 * self.height * self.step, MAX_BYTES) + 1  # NV24 has three rows for one
        try:
            if self.packed[:2] == GZIP_MAGIC:  # the plugin's first releases, despite its name
                return zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(self.packed, limit)
            return zstandard.ZstdDecompressor().stream_reader(self.packed).read(limit)
        except (zlib.error, zstandard.ZstdError) as error:
            raise TrackerError(f"the zstd image is damaged: {error}") from error


def unpacked(message: Any) -> Any:
    """Any other image is given back as it is."""
    return ZstdImage(message) if getattr(message, "format", "") == "zstd" else message
