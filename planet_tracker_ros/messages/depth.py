"""Depth images to metres, with 0 where there is no measurement."""

import struct
from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import decompress, is_compressed, raw_pixels

ENCODINGS = {"32FC1": "f4", "16UC1": "u2", "mono16": "u2"}
HEADER = struct.Struct("<iff")  # of compressedDepth
MILLIMETRE = np.float32(1e-3)
FARTHEST = 1e5


def decode_depth(message: Any) -> np.ndarray:
    if is_compressed(message):
        depth = _decompressed(message)
    elif message.encoding in ENCODINGS:
        depth = raw_pixels(message, ENCODINGS[message.encoding], 1)[..., 0]
    else:
        raise TrackerError(f"unknown depth encoding {message.encoding!r}")
    if depth.dtype == np.uint16:
        return depth * MILLIMETRE
    return np.where((depth > 0) & (depth < FARTHEST), depth, np.float32(0))


def _decompressed(message: Any) -> np.ndarray:
    if "rvl" in message.format:
        raise TrackerError("compressedDepth in RVL is not supported: set its format to png")
    data = np.frombuffer(message.data, np.uint8)
    start = HEADER.size if "compressedDepth" in message.format else 0
    values = decompress(data[start:], cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise TrackerError(f"the depth image in {message.format!r} is not one channel of 16 bits")
    if not message.format.startswith("32FC1"):
        return values
    _, scale, offset = HEADER.unpack_from(message.data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.float32(0))
