"""The pixels of Image and CompressedImage messages, before they are given a meaning."""

from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def raw_pixels(message: Any, kind: str, channels: int) -> np.ndarray:
    """[height, width, channels] of NumPy type `kind`, without the rows' padding."""
    dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    height, width, step = message.height, message.width, message.step
    data, used = np.frombuffer(message.data, np.uint8), width * channels * dtype.itemsize
    if not (height and width and used <= step and height * step <= len(data)):
        raise TrackerError(
            f"a {width}x{height} {message.encoding} image with step {step} "
            f"does not fit its {len(data)} bytes"
        )
    rows = np.ascontiguousarray(data[: height * step].reshape(height, step)[:, :used])
    return rows.view(dtype).astype(kind, copy=False).reshape(height, width, channels)


def decompress(data: Any, flags: int) -> np.ndarray:
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise TrackerError("the compressed image is damaged")
    return pixels
