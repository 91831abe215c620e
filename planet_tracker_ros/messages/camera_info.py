"""CameraInfo to a camera model."""

from typing import Any

import numpy as np

from planet_tracker_ros.geometry.camera import Camera


def camera_from_info(info: Any, rectified: bool) -> Camera:
    """K and D describe the raw image, and P the rectified one. Binning changes no fraction."""
    raw, projection = np.reshape(info.k, (3, 3)), np.reshape(info.p, (3, 4))[:, :3]
    use_projection = projection[0, 0] != 0 and (rectified or raw[0, 0] == 0)
    matrix = np.array(projection if use_projection else raw, float)
    size, roi = (info.width, info.height), info.roi
    if roi.width and roi.height:
        size = roi.width, roi.height
        matrix[:2, 2] -= roi.x_offset, roi.y_offset
    if use_projection or rectified:
        return Camera.from_calibration(size, matrix)
    return Camera.from_calibration(size, matrix, info.distortion_model, list(info.d))


def is_rectified(topic: str) -> bool:
    """By image_proc's names, such as image_rect and image_rect_color."""
    return any("rect" in part.split("_") for part in topic.split("/"))
