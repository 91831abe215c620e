"""Camera images to RGB."""

from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import decompress, is_compressed, raw_pixels

# Each encoding's type, channels and conversion.
ENCODINGS = {
    "rgb8": ("u1", 3, None),
    "bgr8": ("u1", 3, cv2.COLOR_BGR2RGB),
    "8UC3": ("u1", 3, cv2.COLOR_BGR2RGB),
    "rgba8": ("u1", 4, cv2.COLOR_RGBA2RGB),
    "bgra8": ("u1", 4, cv2.COLOR_BGRA2RGB),
    "mono8": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "8UC1": ("u1", 1, cv2.COLOR_GRAY2RGB),
    "mono16": ("u2", 1, cv2.COLOR_GRAY2RGB),
    "yuv422": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": ("u1", 2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422_yuy2": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": ("u1", 2, cv2.COLOR_YUV2RGB_YUY2),
    # OpenCV names a Bayer pattern by its second row and column.
    "bayer_rggb8": ("u1", 1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": ("u1", 1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": ("u1", 1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": ("u1", 1, cv2.COLOR_BayerGB2RGB),
}


def decode_image(message: Any) -> np.ndarray:
    if is_compressed(message):
        pixels = decompress(message.data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
        stored_as_rgb = message.format.endswith("compressed rgb8")
        return pixels if stored_as_rgb else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    if message.encoding not in ENCODINGS:
        raise TrackerError(f"unknown image encoding {message.encoding!r}")
    kind, channels, conversion = ENCODINGS[message.encoding]
    pixels = raw_pixels(message, kind, channels)
    if kind == "u2":
        pixels = (pixels >> 8).astype(np.uint8)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise TrackerError(f"{message.encoding} cannot be {message.width} pixels wide") from error
