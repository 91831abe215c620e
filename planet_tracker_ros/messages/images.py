"""Camera images to RGB, and back."""

from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.gain import AutoGain
from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.messages.pixels import decompress_picture, is_compressed, raw_pixels
from planet_tracker_ros.messages.zstd_transport import unpacked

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
    **{
        f"{8 * n}UC{LAYOUTS[name][0]}": (f"u{n}", *LAYOUTS[name])
        for name in ("mono", "bgr", "bgra")
        for n in (1, 2)
    },
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    "nv12": ("u1", 1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": ("u1", 1, cv2.COLOR_YUV2RGB_NV21),
    "nv24": ("u1", 1, None),
}
PLANAR = {"nv12": 1.5, "nv21": 1.5, "nv24": 3}  # rows of data for one of the image
# BT.601 with video's limited range, as OpenCV takes the other forms of YUV.
YUV_TO_RGB = np.array([[1.164, 0, 1.596], [1.164, -0.391, -0.813], [1.164, 2.018, 0]])
YUV_BLACK = (16, 128, 128)


class ImageDecoder:
    """Decodes one camera's images, in order."""

    def __init__(self) -> None:
        self.gain = AutoGain()

    def __call__(self, message: Any) -> np.ndarray:
        message = unpacked(message)
        pixels, encoding = _decompressed(message) if is_compressed(message) else _raw(message)
        pixels = self.gain(pixels)
        if (conversion := ENCODINGS[encoding][2]) is None:
            return np.ascontiguousarray(pixels)
        try:
            return cv2.cvtColor(pixels, conversion)
        except cv2.error as error:
            raise TrackerError(f"{encoding} cannot have the shape {pixels.shape[:2]}") from error


def decode_image(message: Any) -> np.ndarray:
    """An image on its own."""
    return ImageDecoder()(message)


def image_message(make: Make, pixels: np.ndarray, encoding: str, header: Any) -> Any:
    height, width = pixels.shape[:2]
    layout = {"height": height, "width": width, "step": pixels.nbytes // height}
    return make("sensor_msgs/Image", header=header, encoding=encoding, data=pixels, **layout)


def _raw(message: Any) -> tuple[np.ndarray, str]:
    if message.encoding not in ENCODINGS:
        raise TrackerError(f"unknown image encoding {message.encoding!r}")
    kind, channels, _ = ENCODINGS[message.encoding]
    rows = int(message.height * PLANAR.get(message.encoding, 1))
    pixels = raw_pixels(message, kind, channels, rows)
    if message.encoding == "nv24":
        return _from_nv24(pixels[..., 0], message.data), "rgb8"
    return pixels, message.encoding


def _from_nv24(rows: np.ndarray, data: Any) -> np.ndarray:
    """A plane of Y, then one of U and V in pairs, whose rows are twice as long."""
    height = len(rows) // 3
    step = rows.strides[0]
    colours = np.ndarray((height, rows.shape[1], 2), "u1", data, height * step, (2 * step, 2, 1))
    matrix = np.column_stack([YUV_TO_RGB, -YUV_TO_RGB @ YUV_BLACK])
    return cv2.transform(np.dstack([rows[:height], colours]), matrix)


def _decompressed(message: Any) -> tuple[np.ndarray, str]:
    """The format is "<source>; <codec> compressed <payload>", where no payload means the source."""
    source, last_word = message.format.partition(";")[0], message.format.strip().split(" ")[-1]
    payload = source if last_word == "compressed" else last_word
    if payload.startswith("bayer") and payload in ENCODINGS:
        return decompress_picture(message.data, cv2.IMREAD_GRAYSCALE), payload
    pixels = decompress_picture(message.data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    is_rgb = "compressed" in message.format and last_word.startswith("rgb")
    return pixels, "rgb8" if is_rgb else "bgr8"
