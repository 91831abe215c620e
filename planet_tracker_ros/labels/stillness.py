"""Whether a camera that has no pose, or only a fixed one, really stands still."""

import cv2
import numpy as np

from planet_tracker_ros.geometry.boxes import to_corners
from planet_tracker_ros.geometry.image_motion import thumbnail
from planet_tracker_ros.geometry.pose import Pose

# In pixels of a thumbnail, where one is about a quarter of a degree:
PATCH = 5  # to each side of a corner
SEARCH = 3
MAX_SHIFT = 1
MIN_CORRELATION = 0.6
MAX_CORNERS = 120
MIN_CORNERS = 8
MAX_MOVED_SHARE = 0.1  # of the frames; fewer are a passing lorry or a gust
POSE_TOLERANCE = 1e-3  # metres, and radians


class StillnessCheck:
    """Compares each frame's background with the first's, for as long as the pose stays the same."""

    def __init__(self) -> None:
        self.first_pose: Pose | None = None
        self.pose_changes = False
        self.reference = np.empty((0, 0), np.uint8)
        self.corners = np.empty((0, 2), int)
        self.moved: dict[int, bool] = {}  # by frame

    def add(self, number: int, image: np.ndarray, pose: Pose, objects: np.ndarray) -> None:
        """`objects` are the boxes of what may move by itself."""
        self.first_pose = self.first_pose or pose
        change = self.first_pose.inverse() @ pose
        largest = max(np.abs(change.translation).max(), np.abs(change.rotation - np.eye(3)).max())
        self.pose_changes |= largest > POSE_TOLERANCE
        if not self.pose_changes:
            self.moved[number] = self._has_moved(thumbnail(image), objects)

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
            self.corners = self.corners if found is None else found.reshape(-1, 2).astype(int)
            return False
        if grey.shape != self.reference.shape:
            return True
        in_view = [(x, y) for x, y in self.corners.tolist() if background[y, x]]
        if len(in_view) < MIN_CORNERS:  # objects hide it, so the last answer stands
            return next(reversed(self.moved.values()))
        return sum(self._has_stayed(grey, x, y) for x, y in in_view) < len(in_view) / 2

    def _has_stayed(self, grey: np.ndarray, x: int, y: int) -> bool:
        """By normalized correlation, which shadows and a change of exposure leave alone."""
        around, patch = _square(grey, x, y, PATCH + SEARCH), _square(self.reference, x, y, PATCH)
        _, best, _, place = cv2.minMaxLoc(cv2.matchTemplate(around, patch, cv2.TM_CCOEFF_NORMED))
        return best > MIN_CORRELATION and max(abs(each - SEARCH) for each in place) <= MAX_SHIFT


def _square(image: np.ndarray, x: int, y: int, radius: int) -> np.ndarray:
    return image[y - radius : y + radius + 1, x - radius : x + radius + 1]


def _background(shape: tuple[int, ...], objects: np.ndarray) -> np.ndarray:
    """A mask that keeps clear of the boxes and the border."""
    mask, border = np.zeros(shape, np.uint8), PATCH + SEARCH
    mask[border:-border, border:-border] = 1
    corners = to_corners(objects) * np.tile(shape[::-1], 2) + np.repeat([-PATCH, PATCH], 2)
    for left, top, right, bottom in corners.clip(min=0).astype(int):
        mask[top:bottom, left:right] = 0
    return mask
