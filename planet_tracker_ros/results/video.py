"""The video of the tracks. Where the camera has a pose, a map stands beside the image."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.results.drawing import TopDownMap, draw_boxes
from planet_tracker_ros.tracker import Result

LONGEST_SIDE = 1920
# In fragments while it grows, so that it plays even if the run is killed, and plain once it ends.
CONTAINER = {"movflags": "hybrid_fragmented+frag_keyframe", "flush_packets": "1"}
ENCODER = {"preset": "ultrafast", "crf": "25", "g": "30", "tune": "zerolatency"}


class AnnotatedVideo:
    """H.264 in 4:2:0, which is what every browser plays."""

    def __init__(self, path: Path, rate: float, size: tuple[int, int], with_map: bool) -> None:
        scale = min(1, LONGEST_SIDE / max(size))
        self.size = width, height = tuple(2 * int(np.ceil(side * scale / 2)) for side in size)
        self.map = TopDownMap(height) if with_map else None
        self.file = av.open(str(path.resolve()), "w", "mp4", CONTAINER)
        frequency = Fraction(min(max(rate, 0.1), 240)).limit_denominator(1001)
        self.stream = self.file.add_stream("libx264", frequency, ENCODER)
        codec = self.stream.codec_context
        codec.width, codec.height = width + with_map * height, height
        codec.pix_fmt, codec.thread_count = "yuv420p", 1

    def write(self, frame: Frame, result: Result) -> None:
        image = cv2.resize(frame.image, self.size)
        draw_boxes(image, result.tracks, np.divide(self.size, frame.size))
        if self.map:
            image = np.hstack([image, self.map.draw(frame, result)])
        planes = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420).astype(np.uint8, copy=False)
        self.file.mux(self.stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))

    def close(self) -> None:
        self.file.mux(self.stream.encode())
        self.file.close()
