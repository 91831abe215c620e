"""Turns a rolled camera's frames upright, since the networks learnt from upright pictures.

`turns` counts quarter turns of the image, anticlockwise.
"""

from dataclasses import replace

import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.lens import turned_coefficients
from planet_tracker_ros.geometry.pose import Pose

QUARTER = np.array([[0.0, 1, 0], [-1, 0, 0], [0, 0, 1]])
# Each takes the optical frame to that of the turned image.
ROTATIONS = [Pose(np.linalg.matrix_power(QUARTER, turns)) for turns in range(4)]
MAX_PITCH_SINE = 0.87  # beyond 60 degrees, the image has no clear up
HYSTERESIS = 0.2


class Roll:
    """Follows how many turns make a camera's image upright."""

    def __init__(self) -> None:
        self.turns = 0
        self.z_is_up: bool | None = None

    def update(self, pose: Pose | None) -> int:
        if pose:
            x, y, z = pose.rotation[2].tolist()
            if self.z_is_up is None:  # visual odometry may take its first optical frame as world
                self.z_is_up = z < MAX_PITCH_SINE
            rises = [-y, x, y, -x]  # of the image's top, after each number of turns
            is_clear = self.z_is_up and abs(z) < MAX_PITCH_SINE
            if is_clear and max(rises) > rises[self.turns] + HYSTERESIS:
                self.turns = rises.index(max(rises))
        return self.turns


def turned_boxes(boxes: np.ndarray, turns: int) -> np.ndarray:
    for _ in range(turns % 4):
        x, y, width, height = boxes.T
        boxes = np.column_stack([y, 1 - x, height, width])
    return boxes


def turned_camera(camera: Camera, turns: int) -> Camera:
    for _ in range(turns % 4):
        distortion = camera.distortion if camera.fisheye else turned_coefficients(camera.distortion)
        (x, y), (across, down) = camera.centre, camera.focal
        camera = replace(camera, focal=(down, across), centre=(y, 1 - x), distortion=distortion)
    return camera
