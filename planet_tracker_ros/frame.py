"""One moment of input, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose


class Detections(NamedTuple):
    """Another program's boxes, for this frame or for an earlier one."""

    time: float  # of the frame that they were found in
    boxes: np.ndarray  # centre and size, in fractions of the image
    scores: np.ndarray
    classes: list[str]


@dataclass(frozen=True)
class Frame:
    image: np.ndarray  # [height, width, 3], RGB, uint8
    time: float  # seconds
    number: int = 1  # its place in the input, from 1, by which a det.txt is indexed
    camera: Camera | None = None
    depth: np.ndarray | None = None  # metres along the optical axis, aligned, of any size
    pose: Pose | None = None  # of the optical frame, in the continuous frame
    world_from_odom: Pose = field(default_factory=Pose)  # takes that frame to the output's
    cloud: np.ndarray | None = None  # [N, 3], in the optical frame
    detections: Detections | None = None  # for detector=topic
    frame_id: str = "camera"  # in TF
    stamp: int | None = None  # its message's, in nanoseconds, which `time` is too coarse for

    def __post_init__(self) -> None:
        image = self.image
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise TrackerError(
                f"an image must be (height, width, 3) uint8, not {image.dtype} {image.shape}"
            )
        if not np.isfinite(self.time):
            raise TrackerError(f"a frame's time must be finite, not {self.time}")

    @property
    def world_pose(self) -> Pose | None:
        return self.world_from_odom @ self.pose if self.pose else None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.image.shape[1], self.image.shape[0]


Addition = Callable[[Frame], Frame]  # gives a frame one more of its inputs
