"""CameraInfo to a camera model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera

SHAPE_TOLERANCE = 0.03
MAX_BASELINE = 5.0  # metres; a longer one was given in other units


def camera_from_info(info: Any, rectified: bool) -> Camera:
    """K and D describe the raw image, and P the rectified one. Binning changes no fraction."""
    window = _window(info)
    corner = (window.x_offset, window.y_offset) if window is info.roi else (0, 0)
    k, p, d = (np.asarray(part, float).tobytes() for part in (info.k, info.p, info.d))
    size = window.width, window.height
    whole = (info.width or size[0], info.height or size[1])
    return _camera(k, p, d, info.distortion_model, whole, corner, size, rectified)


def stereo_offset(info: Any) -> np.ndarray:
    """Where P puts the camera in the optical frame of its stereo pair's first, in metres."""
    projection = np.reshape(info.p, (3, 4))
    with np.errstate(all="ignore"):
        offset = np.append(-projection[:2, 3] / np.diag(projection)[:2], 0)
    return offset if np.abs(offset).max() < MAX_BASELINE else np.zeros(3)


def check_shape(name: str, ours: Sequence[float], size: tuple[int, int]) -> None:
    """What belongs to an image still does when that is resized, and not when it is reshaped."""
    if abs(ours[0] * size[1] / (ours[1] * size[0]) - 1) > SHAPE_TOLERANCE:
        raise TrackerError(
            f"{name} has {ours[0]:g}x{ours[1]:g} pixels, and the image {size[0]}x{size[1]}"
        )


def image_size(info: Any) -> tuple[float, float]:
    window = _window(info)
    return window.width / max(1, info.binning_x), window.height / max(1, info.binning_y)


def _window(info: Any) -> Any:
    return info.roi if info.roi.width and info.roi.height else info


@lru_cache(maxsize=8)
def _camera(
    k: bytes,
    p: bytes,
    d: bytes,
    model: str,
    whole: tuple[int, int],
    corner: tuple[int, int],
    size: tuple[int, int],
    rectified: bool,
) -> Camera:
    """The same calibration comes with every image."""
    raw, projection = np.frombuffer(k).reshape(3, 3), np.frombuffer(p).reshape(3, 4)[:, :3]
    use_projection = projection[0, 0] != 0 and (rectified or raw[0, 0] == 0)
    matrix = projection if use_projection else raw
    if use_projection or rectified:
        model, d = "", b""
    camera = Camera.from_calibration(whole, matrix, model, np.frombuffer(d).tolist())
    return camera.cropped(np.divide(corner, whole), np.divide(size, whole))
