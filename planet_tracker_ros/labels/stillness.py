"""Whether a camera that has no pose, or only a fixed one, really stands still."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.boxes import to_corners
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.resizing import fitted_size, resize

PIXELS = 256 * 192
MAX_SHIFT = 1.5  # pixels at that size, which is about a third of a degree
MAX_CORNERS = 200
MIN_CORNERS = 8
MAX_MOVED_SHARE = 0.1  # of the frames; fewer are a passing lorry or a gust
POSE_TOLERANCE = 1e-3  # metres, and radians


class StillnessCheck:
    """Compares each frame's background with the first's, for as long as the pose stays the same."""

    def __init__(self) -> None:
        self.first_pose: Pose | None = None
        self.pose_changes = False
        self.reference = np.empty((0, 0), np.uint8)
        self.corners = np.empty((0, 2), np.float32)
        self.moved: dict[int, bool] = {}  # by frame

    def add(self, number: int, image: np.ndarray, pose: Pose, objects: np.ndarray) -> None:
        """`objects` are the boxes of what may move by itself."""
        self.first_pose = self.first_pose or pose
        change = self.first_pose.inverse() @ pose
        largest = max(np.abs(change.translation).max(), np.abs(change.rotation - np.eye(3)).max())
        self.pose_changes |= largest > POSE_TOLERANCE
        if not self.pose_changes:
            self.moved[number] = self._has_moved(_normalized(image), objects)

    def unplaced(self) -> list[int]:
        """The frames in which the camera was not at its pose: all, unless they are few."""
        if self.pose_changes:
            return []
        moved = [number for number, has_moved in self.moved.items() if has_moved]
        return list(self.moved) if len(moved) > MAX_MOVED_SHARE * len(self.moved) else moved

    def _has_moved(self, grey: np.ndarray, objects: np.ndarray) -> bool:
        background = _background(grey.shape, objects)
        if len(self.corners) < MIN_CORNERS:
            found = cv2.goodFeaturesToTrack(grey, MAX_CORNERS, 0.01, 8, mask=background)
            self.reference = grey
            self.corners = self.corners if found is None else found.reshape(-1, 2)
            return False
        if grey.shape != self.reference.shape:
            return True
        x, y = self.corners.astype(int).T
        starts = self.corners[background[y, x] > 0]
        if len(starts) < MIN_CORNERS:  # objects hide it, so the last answer stands
            return next(reversed(self.moved.values()))
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            self.reference, grey, starts, starts.copy(), winSize=(13, 13), maxLevel=2
        )
        stayed = (found[:, 0] > 0) & (np.linalg.norm(ends - starts, axis=1) < MAX_SHIFT)
        return bool(stayed.mean() < 0.5)


def _normalized(image: np.ndarray) -> np.ndarray:
    """Small and grey, with a change of exposure taken out."""
    size = fitted_size((image.shape[1], image.shape[0]), PIXELS)
    grey = resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size).astype(np.float32)
    return (128 + 40 * (grey - grey.mean()) / max(grey.std(), 1)).clip(0, 255).astype(np.uint8)


def _background(shape: tuple[int, ...], objects: np.ndarray) -> np.ndarray:
    """A mask that keeps clear of the boxes."""
    mask = np.ones(shape, np.uint8)
    corners = to_corners(objects) * np.tile(shape[::-1], 2) + [-4, -4, 4, 4]
    for left, top, right, bottom in corners.clip(min=0).astype(int):
        mask[top:bottom, left:right] = 0
    return mask
