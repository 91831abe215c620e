"""The video of the tracks. Where the camera has a pose, a map stands beside the image."""

from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.replay.drawing import TopDownMap, draw_boxes
from planet_tracker_ros.tracker import Result


class AnnotatedVideo:
    def __init__(self, path: Path, rate: float, size: tuple[int, int], with_map: bool) -> None:
        self.size = width, height = tuple(side + side % 2 for side in size)  # as codecs need
        self.map = TopDownMap(height) if with_map else None
        codec, extent = cv2.VideoWriter.fourcc(*"mp4v"), (width + with_map * height, height)
        self.writer = cv2.VideoWriter(
            str(path.resolve()), cv2.CAP_FFMPEG, codec, round(max(rate, 0.1), 2), extent
        )
        if not self.writer.isOpened():
            raise TrackerError(f"OpenCV cannot write the video {path.name}")

    def write(self, frame: Frame, result: Result) -> None:
        image = frame.image.copy()
        draw_boxes(image, result.tracks)
        image = cv2.resize(image, self.size)
        if self.map:
            image = np.hstack([image, self.map.draw(frame, result)])
        self.writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self.writer.release()
