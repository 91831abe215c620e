"""A clip to time the tracker on: any number of boards in rows, before a camera that sways."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from planet_tracker_ros.evaluation.toy_scene import BOARD, CAMERA_HEIGHT, Board, ToyScene
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource

RATE = 30.0
PICTURES = 4  # that are rendered, and then played back and forth
SPACING = 1.25 * BOARD


class Crowd(ToyScene):
    def __init__(self, objects: int, size: tuple[int, int]) -> None:
        aspect = size[0] / size[1]
        columns = max(1, math.ceil((objects * aspect * SPACING[1] / SPACING[0]) ** 0.5))
        cells = np.array([divmod(index, columns)[::-1] for index in range(objects)]).reshape(-1, 2)
        places = (cells - cells.max(0, initial=0) / 2) * SPACING
        extent = (cells.max(0, initial=0) + 1) * SPACING * [1, aspect]
        distance, level = max(5, 0.9 * extent.max()), CAMERA_HEIGHT - BOARD[1] / 2
        boards = [Board(distance, y, raised=level + z) for y, z in places]
        super().__init__(boards, lambda time: 0.05 * time, size, RATE)
        self.pictures = [self.frame(number) for number in range(1, PICTURES + 1)]
        self.proposals = [ToyScene.propose(self, picture) for picture in self.pictures]

    def clip(self, length: int) -> Iterator[Frame]:
        for number in range(1, length + 1):
            yield replace(self.pictures[_picture(number)], time=self.time_of(number), number=number)

    def propose(self, frame: Frame) -> Proposals:
        return self.proposals[_picture(frame.number)]


class Prompted(ProposalSource):
    """Pays for a detector, which knows no boards, and answers with the scene's boxes."""

    def __init__(self, detector: ProposalSource, scene: ProposalSource) -> None:
        self.detector, self.scene = detector, scene
        self.default_period, self.is_slow = detector.default_period, detector.is_slow

    def propose(self, frame: Frame) -> Proposals | None:
        self.detector.propose(frame)
        return self.scene.propose(frame)

    def propose_with(self, frame: Frame, anchors: Callable[[], np.ndarray]) -> Proposals | None:
        self.detector.propose_with(frame, anchors)
        return self.scene.propose(frame)


def _picture(number: int) -> int:
    return PICTURES - 1 - abs((number - 1) % (2 * PICTURES - 2) - (PICTURES - 1))
