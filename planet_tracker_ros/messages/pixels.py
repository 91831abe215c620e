"""The pixels of Image and CompressedImage messages, before they are given a meaning."""

import io
import warnings
from typing import Any

import cv2
import numpy as np
from PIL import Image

from planet_tracker_ros.errors import TrackerError

MOST_PIXELS, LONGEST_SIDE = 36_000_000, 16_384
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "PPM")

warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit is lower


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise TrackerError(
            f"a {width}x{height} image is over the limit of {MOST_PIXELS // 10**6} megapixels "
            f"and {LONGEST_SIDE} pixels a side"
        )


def raw_pixels(message: Any, kind: str, channels: int, rows: int | None = None) -> np.ndarray:
    """[rows, width, channels] of NumPy type `kind`, in the message's memory and byte order."""
    check_size(message.width, message.height)
    dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    height, width, step = rows or message.height, message.width, message.step
    data, used = np.frombuffer(message.data, np.uint8), width * channels * dtype.itemsize
    if height > message.height and len(data) == height * used:
        step = used  # some drivers count the planes of colour into the step
    if not (height and width and used <= step and height * step <= len(data)):
        raise TrackerError(
            f"a {width}x{message.height} {message.encoding} image with step {step} "
            f"does not fit its {len(data)} bytes"
        )
    strides = step, channels * dtype.itemsize, dtype.itemsize
    return np.ndarray((height, width, channels), dtype, data, strides=strides)


def decompress_picture(data: Any, flags: int) -> np.ndarray:
    """In the 8 or 16 bits that it has."""
    pixels = decompress(data, flags | cv2.IMREAD_ANYDEPTH)
    if pixels.dtype not in (np.uint8, np.uint16):
        raise TrackerError(f"the image holds {pixels.dtype}, and not 8 or 16 unsigned bits")
    return pixels


def decompress(data: Any, flags: int) -> np.ndarray:
    """Its size is read first, since a small file can hold an enormous image."""
    try:
        check_size(*Image.open(io.BytesIO(data), formats=FORMATS).size)
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except Image.DecompressionBombError as error:
        raise TrackerError(f"the image is over the limit of {MOST_PIXELS} pixels") from error
    except (OSError, ValueError, cv2.error):
        pixels = None
    if pixels is None:
        raise TrackerError(f"the compressed image is damaged, or is none of {', '.join(FORMATS)}")
    return pixels
