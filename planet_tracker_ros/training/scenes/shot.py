"""What a scene says about one moment, before anything is drawn."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.training.scenes.actors import Actor

OUT_OF_SIGHT = np.array([3.0, 3.0, 0.1, 0.1])


@dataclass
class Space:
    """The 3D side of a shot. The ground is at z = 0."""

    camera: Camera
    pose: Pose
    depth: np.ndarray  # of the background, at the point map's stride
    centres: np.ndarray  # [N, 3], in the world
    halves: np.ndarray  # [N, 3], half of each body's length, breadth and height
    tops: np.ndarray  # [N]; see Body
    headings: np.ndarray  # [N]


@dataclass
class Shot:
    background: np.ndarray
    boxes: np.ndarray  # [N, 4]; they may reach outside the image
    depths: np.ndarray  # [N]; the smallest is drawn in front
    strides: np.ndarray  # [N], the phase of each gait
    facings: np.ndarray  # [N]
    space: Space | None = None


class Scene(Protocol):
    actors: list[Actor | None]  # None is an object that is already in the background
    targets: int  # how many of the first actors are to be tracked; the rest only get in the way

    def shot(self, time: float) -> Shot: ...
