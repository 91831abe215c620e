"""The clouds that mark tracks in Nav2's obstacle layer, and clear them again."""

import math
from functools import cache
from typing import Any

import numpy as np

from planet_tracker_ros.messages.clouds import cloud_message
from planet_tracker_ros.messages.outputs import Outputs

SPACING = 0.05  # metres, the usual cell of a costmap
MOST_POINTS = 256  # in a ring
LEVELS = np.array([-0.3, 0, 0.3])  # in heights; one of them should pass the layer's height limits
CLEARING_RADIUS = 50.0  # metres: past a local costmap's edge, where Nav2 ends a ray
CLEARING_RAYS = 2048


def obstacle_message(outputs: Outputs) -> Any:
    """Rings around each track, in the image's frame: Nav2 measures range from a cloud's origin."""
    level, lifts = np.eye(3)[outputs.up == 0], LEVELS[:, None, None] * outputs.up
    rings = [np.empty((0, 3))]
    for _, place in outputs.measured:
        width, height = place.size
        count = max(8, math.ceil(min(np.pi * width / SPACING, MOST_POINTS)))
        ring = place.position + width / 2 * _circle(count) @ level
        rings.append((ring + height * lifts).reshape(-1, 3))
    return _in_image_frame(outputs, np.vstack(rings))


def clearing_message(outputs: Outputs) -> Any:
    """A level ring round the camera. Nav2 forgets an obstacle only when a ray crosses its cell."""
    level = np.eye(3)[outputs.up == 0]
    ring = _circle(CLEARING_RAYS) @ (CLEARING_RADIUS * level)
    return _in_image_frame(outputs, outputs.camera.translation + ring)


def _in_image_frame(outputs: Outputs, points: np.ndarray) -> Any:
    points = (outputs.axes @ outputs.camera.inverse()).apply(points)
    frame = outputs.image_header.frame_id.lstrip("/")
    header = outputs.make("std_msgs/Header", stamp=outputs.header.stamp, frame_id=frame)
    return cloud_message(outputs.make, points, header)


@cache
def _circle(count: int) -> np.ndarray:
    angles = np.arange(count) * (2 * np.pi / count)
    return np.column_stack([np.cos(angles), np.sin(angles)])
