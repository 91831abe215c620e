"""Videos and folders of images. Their camera, if it is known, stands still."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.pixels import decompress
from planet_tracker_ros.replay.recording import Faults
from planet_tracker_ros.text_files import read_sequence_number

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
DEFAULT_RATE = 30.0


@dataclass(frozen=True)
class Rig:
    """What a user knows about footage, and the file does not."""

    rate: float | None = None
    camera: Camera | None = None
    pose: Pose | None = None

    def frame(self, bgr: np.ndarray, number: int, rate: float) -> Frame:
        image = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        return Frame(image, (number - 1) / rate, number, self.camera, pose=self.pose)


class Video:
    def __init__(self, path: Path, rig: Rig) -> None:
        self.path, self.rig, self.faults = path, rig, Faults()
        capture = self._open()
        self.length = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        stated = capture.get(cv2.CAP_PROP_FPS)
        self.rate = rig.rate or (stated if stated > 0 else DEFAULT_RATE)

    def __iter__(self) -> Iterator[Frame]:
        capture, number = self._open(), 0
        while (image := capture.read()[1]) is not None:
            number += 1
            yield self.rig.frame(image, number, self.rate)
        if number < 0.98 * self.length:  # some containers only estimate their length
            self.faults("image", f"{self.path} ends after {number} of its {self.length} frames")

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)
        # FFmpeg would play a text file as ANSI art.
        if not capture.isOpened() or self.path.suffix.lower() == ".txt":
            raise TrackerError(f"{self.path} is not a video, a ROS 2 bag or a folder of images")
        return capture


class ImageFolder:
    def __init__(self, folder: Path, rig: Rig) -> None:
        self.rig, self.faults = rig, Faults()
        images = folder / "img1" if (folder / "img1").is_dir() else folder
        paths = [
            p for p in images.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and p.name[0] != "."
        ]
        self.paths, self.length = sorted(paths, key=_numeric_order), len(paths)
        if not paths:
            raise TrackerError(f"{folder} holds no images and is not a bag")
        info = folder / "seqinfo.ini"
        self.rate = rig.rate or (
            read_sequence_number(info, "frameRate") if info.exists() else DEFAULT_RATE
        )

    def __iter__(self) -> Iterator[Frame]:
        for number, path in enumerate(self.paths, 1):
            try:
                image = decompress(path.read_bytes(), cv2.IMREAD_COLOR)
            except (TrackerError, OSError) as error:
                self.faults("image", f"skipping {path}: {error}")
            else:
                yield self.rig.frame(image, number, self.rate)


def _numeric_order(path: Path) -> list[int | str]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]
