"""How cameras and actors move through a 3D scene."""

import numpy as np
from scipy.spatial.transform import Rotation

from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.training.scenes.randomness import Sway, log_uniform
from planet_tracker_ros.training.scenes.theme import Theme

STEP = 0.1  # seconds between the samples of a path


def at_time(samples: np.ndarray, time: float) -> np.ndarray:
    """Interpolate samples [steps, ...]."""
    step = min(time / STEP, len(samples) - 1.001)
    before, after = samples[int(step) : int(step) + 2]
    return before + (after - before) * (step % 1)


def wander(rng: np.random.Generator, times: np.ndarray, speed: float, heading: float) -> np.ndarray:
    """A path from the origin, as [steps, 4] of x, y, heading and distance covered."""
    turn, pace = Sway(rng, 2, log_uniform(rng, 0.03, 0.2))(times).T
    headings = heading + (turn - turn[0]) * rng.choice([0.05, 0.3, 1]) * min(1, 2 / (speed + 0.1))
    if rng.random() < 0.15 and speed < 2:  # an abrupt change of mind
        headings += rng.uniform(-3, 3) * (1 + np.tanh(3 * (times - rng.choice(times)))) / 2
    speeds = speed * (1 + rng.choice([0.05, 0.2, 0.8]) * pace).clip(0, 1.5)
    x, y, covered = STEP * np.cumsum(
        [np.cos(headings), np.sin(headings), 1 + 0 * times] * speeds, 1
    )
    return np.column_stack([x, y, headings, covered])


class CameraPath:
    """A robot's, a car's, a mast's or a drone's camera, which sees people at about `distance`."""

    def __init__(self, rng: np.random.Generator, times: np.ndarray, distance: float, theme: Theme):
        kind, view = theme.viewpoint, 2 * np.arctan(0.5 / theme.focal)
        self.driving, level = kind == "car", kind in ("robot", "car")
        if level:
            self.height = rng.uniform(1.2 if self.driving else 0.3, 2)
            self.pitch = (self.height - 1) / distance + rng.normal(0, 0.06 * view)
        else:
            self.pitch = rng.uniform(0.12, 0.7) if kind == "mast" else rng.uniform(0.7, np.pi / 2)
            self.height = 1 + max(distance, 4) * np.sin(self.pitch)
        moves = rng.random() < (0.15 if kind == "mast" else 0.7)
        speed = rng.uniform(3, 14) if self.driving else moves * rng.uniform(0.2, 1.5)
        self.path = wander(rng, times, speed, rng.uniform(-np.pi, np.pi))
        if not level or not (moves or self.driving):
            self.path[:, 2] = self.path[0, 2]
        self.glances = not self.driving and rng.random() < 0.55  # it looks away and back
        if self.glances:
            glance = Sway(rng, 1, log_uniform(rng, 0.06, 0.2))(times)[:, 0]
            self.path[:, 2] += view * rng.uniform(0.2, 0.8) * np.tanh(1.5 * glance)
        self.shake = Sway(rng, 3, 1.5)
        self.unrest = view * rng.choice([0, 0.002, 0.008]) * (speed > 0)

    def pose(self, time: float) -> Pose:
        x, y, heading, _ = at_time(self.path, time)
        angles = np.array([heading, self.pitch, 0]) + self.unrest * self.shake(time)
        body = Pose(Rotation.from_euler("ZYX", angles).as_matrix(), np.array([x, y, self.height]))
        return body @ LEVEL_CAMERA
