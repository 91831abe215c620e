"""Draws docs/look_away.jpg: the tracker's output on a generated scene, as `--video` shows it."""

from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.results.drawing import PAPER, TopDownMap, draw_boxes
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker

SIDE, SHOWN = 360, (22, 38, 66)

if __name__ == "__main__":
    boards = [Board(5, 2, (0.2, -0.2)), Board(7, 0), Board(4.5, -1.4, (0.3, 0)), Board(1, 6)]
    scene = ToyScene(
        boards, lambda t: np.interp(t, [2.2, 3.2, 5, 6], [0, 1.4, 1.4, 0]), (480, SIDE), 10
    )
    tracker, above, panels = load_tracker(Settings(detector="topic")), TopDownMap(SIDE), []
    tracker.detector = scene
    for number in range(1, max(SHOWN) + 1):
        frame = scene.frame(number)
        result = tracker.update(frame)
        draw_boxes(frame.image, result.tracks)
        plan = above.draw(frame, result)
        if number in SHOWN:
            plan = cv2.copyMakeBorder(plan, 0, 0, 60, 60, cv2.BORDER_CONSTANT, value=PAPER)
            panels.append(np.pad(np.vstack([frame.image, plan]), ((0, 0), (2, 2), (0, 0))))
    target = Path(__file__).parents[1] / "docs" / "look_away.jpg"
    cv2.imwrite(str(target), np.hstack(panels)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])
