"""The YAML that ROS's camera_calibration writes."""

from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.text_files import read_yaml


def read_camera(path: Path) -> Camera:
    content = read_yaml(path)
    try:
        size = int(content["image_width"]), int(content["image_height"])
        matrix = np.array(content["camera_matrix"]["data"], float).reshape(3, 3)
        distortion = content.get("distortion_coefficients", {"data": []})["data"]
        model = content.get("distortion_model", "plumb_bob")
        return Camera.from_calibration(size, matrix, model, [float(value) for value in distortion])
    except KeyError as error:
        raise TrackerError(f"{path} has no {error.args[0]}") from error
    except (TrackerError, TypeError, ValueError) as error:
        raise TrackerError(f"{path} is not a camera calibration: {error}") from error
