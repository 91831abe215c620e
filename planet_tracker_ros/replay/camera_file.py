"""The YAML that ROS's camera_calibration writes."""

from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.text_files import place_of, read_yaml


def read_camera(path: Path) -> Camera:
    content: dict[str, Any] = {
        "distortion_coefficients": {"data": []},
        "distortion_model": "plumb_bob",
    } | read_yaml(path)

    def numbers(key: str, *shape: int) -> np.ndarray:
        if key not in content:
            raise TrackerError(f"{path} has no {key}")
        try:
            return np.array(content[key]["data"] if shape else content[key], float).reshape(shape)
        except (KeyError, TypeError, ValueError) as error:
            form = (
                "a number" if not shape else "data of 9 numbers" if shape[1:] else "data of numbers"
            )
            raise TrackerError(f"{place_of(path, key)}: {key} must have {form}") from error

    width, height = numbers("image_width").item(), numbers("image_height").item()
    matrix, distortion = numbers("camera_matrix", 3, 3), numbers("distortion_coefficients", -1)
    try:
        return Camera.from_calibration(
            (width, height), matrix, str(content["distortion_model"]), distortion.tolist()
        )
    except TrackerError as error:
        raise TrackerError(f"{path}: {error}") from error
