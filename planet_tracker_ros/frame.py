"""One moment of input, as plain data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from planet_tracker_ros import conversions
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose

MAX_BOX_SIDE = 3.0  # in image sizes; if every box is larger, they are in pixels


class Detections(NamedTuple):
    """Another program's boxes, for this frame or for an earlier one."""

    time: float  # of the frame that they were found in
    boxes: np.ndarray  # centre and size, in fractions of the image
    scores: np.ndarray
    classes: list[str]

    @staticmethod
    def from_corners(
        time: float, corners: Any, scores: Any, classes: Any, size: tuple[int, int]
    ) -> "Detections":
        """From left, top, right and bottom, in the pixels of an image of (width, height)."""
        corners = _box_rows(corners) / np.tile(size, 2)
        sides = corners[:, 2:] - corners[:, :2]
        if (sides < 0).any():
            raise TrackerError("corners must be left, top, right and bottom, in that order")
        boxes = np.hstack([corners[:, :2] + sides / 2, sides])
        return _checked(Detections(time, boxes, scores, classes))


@dataclass(frozen=True)
class Frame:
    """The fields give the tracker's own forms. It converts the usual others, or raises."""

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
    mount: Pose = field(default_factory=Pose)  # of the optical frame, in frame_id

    def __post_init__(self) -> None:
        parts = vars(self)  # the instance is frozen
        parts["image"] = conversions.as_image(self.image)
        parts["time"] = conversions.as_seconds(self.time, "a frame's time")
        parts["world_from_odom"] = conversions.as_pose(self.world_from_odom, "world_from_odom")
        if not isinstance(self.number, int | float | np.number):
            raise TrackerError(f"a frame's number must be an int, not {type(self.number).__name__}")
        if self.camera is not None:
            parts["camera"] = conversions.as_camera(self.camera, self.size)
        if self.pose is not None:
            parts["pose"] = conversions.as_pose(self.pose, "the pose")
        if self.depth is not None:
            parts["depth"] = conversions.as_depth(self.depth, self.size)
        if self.cloud is not None:
            parts["cloud"] = conversions.as_cloud(self.cloud)
        if self.detections is not None:
            parts["detections"] = _checked(self.detections)

    @property
    def world_pose(self) -> Pose | None:
        return self.world_from_odom @ self.pose if self.pose else None

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.image.shape[1], self.image.shape[0]


Addition = Callable[[Frame], Frame]  # gives a frame one more of its inputs


def _checked(found: Any) -> Detections:
    if not isinstance(found, Detections):
        raise TrackerError(f"detections must be a Detections, not {type(found).__name__}")
    boxes = _box_rows(found.boxes)
    scores = conversions.as_array(found.scores, "scores", float).ravel()
    classes = [
        str(name) for name in conversions.as_array(found.classes, "classes").ravel().tolist()
    ]
    if not len(boxes) == len(scores) == len(classes):
        counts = f"{len(boxes)} boxes, {len(scores)} scores and {len(classes)} classes"
        raise TrackerError(f"each box needs a score and a class, and there are {counts}")
    if len(boxes) and (boxes[:, 2:].max(1) > MAX_BOX_SIDE).all():
        raise TrackerError(
            "boxes must be centres and sizes in fractions of the image: "
            "for pixels, use Detections.from_corners"
        )
    if len(wrong := scores[(scores < 0) | (scores > 1)]):
        raise TrackerError(f"scores must be from 0 to 1, not {wrong[0]:g}")
    time = conversions.as_seconds(found.time, "the detections' time")
    return Detections(time, boxes, scores, classes)


def _box_rows(value: Any) -> np.ndarray:
    boxes = conversions.as_array(value, "boxes", float)
    if boxes.size and (boxes.ndim > 2 or boxes.shape[-1:] != (4,)):
        raise TrackerError(f"boxes must be (count, 4), not {boxes.shape}")
    return boxes.reshape(-1, 4)
