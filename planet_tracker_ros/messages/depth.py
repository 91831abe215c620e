"""Depth images to metres, with 0 where there is no measurement."""

import struct
from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import decompress, is_compressed, raw_pixels
from planet_tracker_ros.messages.rvl import decode_rvl
from planet_tracker_ros.settings import AUTOMATIC

ENCODINGS = {"32FC1": "f4", "64FC1": "f8", "16UC1": "u2", "mono16": "u2"}
HEADER = struct.Struct("<iff")  # of compressedDepth
MILLIMETRE = np.float32(1e-3)
FARTHEST = 1e5
ENOUGH_COLUMNS = 400  # a wider image is thinned: the point map has far fewer


def decode_depth(message: Any, scale: float = AUTOMATIC) -> np.ndarray:
    """`scale` is the metres in one unit."""
    if is_compressed(message):
        depth = _decompressed(message)
    elif message.encoding in ENCODINGS:
        depth = _thinned(raw_pixels(message, ENCODINGS[message.encoding], 1)[..., 0])
    else:
        raise TrackerError(f"unknown depth encoding {message.encoding!r}")
    if depth.dtype.kind == "u":
        return depth * (MILLIMETRE if scale == AUTOMATIC else np.float32(scale))
    with np.errstate(invalid="ignore", over="ignore"):
        if scale != AUTOMATIC:
            depth = depth * scale
        return np.where((depth > 0) & (depth < FARTHEST), depth, 0).astype(np.float32, copy=False)


def _thinned(depth: np.ndarray) -> np.ndarray:
    stride = max(1, min(len(depth), depth.shape[1] // ENOUGH_COLUMNS))
    return depth[stride // 2 :: stride, stride // 2 :: stride]


def _decompressed(message: Any) -> np.ndarray:
    packed = "compressedDepth" in message.format
    data = np.frombuffer(message.data, np.uint8)[packed * HEADER.size :]
    values = decode_rvl(data) if "rvl" in message.format else decompress(data, cv2.IMREAD_UNCHANGED)
    if values.dtype not in (np.uint16, np.float32) or values.ndim != 2:
        raise TrackerError(
            f"the depth image in {message.format!r} is not one channel of 16 or 32 bits: "
            "take its compressedDepth topic"
        )
    values = _thinned(values)
    if not (packed and message.format.startswith("32FC1")):
        return values
    _, scale, offset = HEADER.unpack_from(message.data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), np.float32(0))
