"""Camera images to RGB, and back."""

from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.messages.pixels import decompress, is_compressed, raw_pixels

# Each layout's channels and conversion. OpenCV names a Bayer pattern by its second row and column.
LAYOUTS = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
ENCODINGS = {
    **{f"{name}{8 * n}": (f"u{n}", *layout) for name, layout in LAYOUTS.items() for n in (1, 2)},
    "8UC1": ("u1", *LAYOUTS["mono"]),
    "8UC3": ("u1", *LAYOUTS["bgr"]),
    "8UC4": ("u1", *LAYOUTS["bgra"]),
    "16UC1": ("u2", *LAYOUTS["mono"]),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": ("u1", 1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2RGB_NV21),
}
PLANAR = ("nv12", "nv21")  # half as many rows of colour follow the brightness


class ImageDecoder:
    """Decodes one camera's images, in order."""

    def __call__(self, message: Any) -> np.ndarray:
        return decode_image(message)


def decode_image(message: Any) -> np.ndarray:
    pixels, encoding = _decompressed(message) if is_compressed(message) else _raw(message)
    if (conversion := ENCODINGS[encoding][2]) is None:
        return np.ascontiguousarray(pixels)
    try:
        return cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise TrackerError(f"{encoding} cannot have the shape {pixels.shape[:2]}") from error


def image_message(make: Make, pixels: np.ndarray, encoding: str, header: Any) -> Any:
    height, width = pixels.shape[:2]
    layout = {"height": height, "width": width, "step": pixels.nbytes // height}
    return make("sensor_msgs/Image", header=header, encoding=encoding, data=pixels, **layout)


def _raw(message: Any) -> tuple[np.ndarray, str]:
    if message.encoding not in ENCODINGS:
        raise TrackerError(f"unknown image encoding {message.encoding!r}")
    kind, channels, _ = ENCODINGS[message.encoding]
    rows = message.height * 3 // 2 if message.encoding in PLANAR else message.height
    pixels = raw_pixels(message, kind, channels, rows)
    if kind == "u2":
        pixels = np.right_shift(pixels, 8, out=np.empty(pixels.shape, np.uint8), casting="unsafe")
    return pixels, message.encoding


def _decompressed(message: Any) -> tuple[np.ndarray, str]:
    """The format is "<source>; <codec> compressed <payload>", where no payload means the source."""
    source, last_word = message.format.partition(";")[0], message.format.strip().split(" ")[-1]
    payload = source if last_word == "compressed" else last_word
    if payload.startswith("bayer") and payload in ENCODINGS:
        return decompress(message.data, cv2.IMREAD_GRAYSCALE), payload
    pixels = decompress(message.data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    is_rgb = "compressed" in message.format and last_word.startswith("rgb")
    return pixels, "rgb8" if is_rgb else "bgr8"
