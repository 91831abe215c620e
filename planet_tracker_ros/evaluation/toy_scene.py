"""A scene that needs no data: patterned boards in a round room, and a camera that may turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from planet_tracker_ros.frame import Detections, Frame
from planet_tracker_ros.geometry.boxes import area, clip_to_image, to_corners
from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.proposals.source import (
    PLAIN_MIDPOINT,
    Proposals,
    ProposalSource,
    calibrated,
)

BOARD = np.array([0.6, 1.7])  # width and height, in metres
CAMERA_HEIGHT, WALL, SCORE = 1.2, 15.0, 0.98


@dataclass(frozen=True)
class Board:
    x: float
    y: float
    velocity: tuple[float, float] = (0, 0)
    present: tuple[float, float] = (0, np.inf)  # seconds
    name: str = "object"
    raised: float = 0.0  # metres above the ground

    def centre(self, time: float) -> np.ndarray:
        return np.append(
            [self.x, self.y] + time * np.array(self.velocity), self.raised + BOARD[1] / 2
        )


class ToyScene(ProposalSource):
    """It is also its own perfect detector."""

    def __init__(
        self,
        boards: Sequence[Board],
        heading: Callable[[float], float] = lambda time: 0.0,
        size: tuple[int, int] = (640, 480),
        rate: float = 15.0,
    ) -> None:
        self.boards, self.heading, self.size, self.rate = boards, heading, size, rate
        self.camera = Camera((0.8, 0.8 * size[0] / size[1]))
        rng = np.random.default_rng(0)
        self.wallpaper = rng.integers(90, 170, (32, 128, 3), np.uint8)
        shades = rng.uniform(0.6, 1, (len(boards), 8, 3, 1))
        self.patterns = (shades * rng.integers(0, 256, (len(boards), 2, 1, 3)).repeat(4, 1)).astype(
            np.uint8
        )

    def time_of(self, number: int) -> float:
        return (number - 1) / self.rate

    def pose(self, time: float) -> Pose:
        turn = Rotation.from_euler("z", self.heading(time)).as_matrix()
        return Pose(turn, np.array([0, 0, CAMERA_HEIGHT])) @ LEVEL_CAMERA

    def boxes(self, number: int) -> dict[int, tuple[np.ndarray, float]]:
        """The box and the depth of each board that is in view, the farthest first."""
        time, found = self.time_of(number), {}
        for index, board in enumerate(self.boards):
            centre = self.pose(time).inverse().apply(board.centre(time)[None])
            box = np.append(self.camera.project(centre), BOARD * self.camera.focal / centre[0, 2])
            present = board.present[0] <= time < board.present[1] and centre[0, 2] > 1
            if present and area(clip_to_image(box)) > 0.3 * area(box):
                found[index] = box, centre[0, 2]
        return dict(sorted(found.items(), key=lambda item: -item[1][1]))

    def frame(self, number: int) -> Frame:
        time = self.time_of(number)
        pose = self.pose(time)
        x, y, z = np.tensordot(
            pose.rotation.astype(np.float32), ray_grid(self.camera, self.size), 1
        )
        depth = np.minimum(WALL / np.hypot(x, y), CAMERA_HEIGHT / np.maximum(-z, 1e-6))
        across, down = 64 + 20 * np.arctan2(y, x), 16 - 20 * z / np.hypot(x, y)
        image = cv2.remap(self.wallpaper, across, down, cv2.INTER_LINEAR)
        for index, (box, distance) in self.boxes(number).items():
            left, top, right, bottom = np.rint(to_corners(box) * np.tile(self.size, 2)).astype(int)
            pattern = cv2.resize(self.patterns[index], (right - left, bottom - top))
            window = np.s_[max(top, 0) : bottom, max(left, 0) : right]
            height, width = image[window].shape[:2]
            image[window] = pattern[max(-top, 0) :, max(-left, 0) :][:height, :width]
            depth[window] = distance
        return Frame(image, time, number, self.camera, depth, pose)

    def detections(self, number: int) -> Detections:
        """As another node's detector would give them."""
        found = self.boxes(number)
        boxes = np.array([box for box, _ in found.values()]).reshape(-1, 4)
        names = [self.boards[index].name for index in found]
        return Detections(self.time_of(number), boxes, np.full(len(boxes), SCORE), names)

    def propose(self, frame: Frame) -> Proposals:
        _, boxes, scores, _ = self.detections(frame.number)
        return calibrated(boxes, scores, np.zeros(len(boxes), int), PLAIN_MIDPOINT)


def patrol(size: tuple[int, int] = (640, 480), rate: float = 15.0) -> ToyScene:
    """Three boards, two of them moving, while the camera sways."""
    boards = [Board(5, 1.8, (0.1, -0.2)), Board(6, 0), Board(4, -1.6, (0.3, 0))]
    return ToyScene(boards, lambda time: 0.15 * np.sin(2 * time), size, rate)
