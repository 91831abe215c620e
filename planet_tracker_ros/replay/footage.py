"""Videos and folders of images. Their camera, if it is known, stands still."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import numeric_order
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.pixels import decompress
from planet_tracker_ros.replay.recording import Faults, Span
from planet_tracker_ros.text_files import read_sequence_number

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
DEFAULT_RATE = 30.0


@dataclass(frozen=True)
class Rig:
    """What a user knows about footage, and the file does not."""

    rate: float | None = None
    camera: Camera | None = None
    pose: Pose | None = None


class Footage:
    """Its frames come at a steady rate."""

    length: int
    rate: float

    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        self.path, self.rig, self.span, self.faults = path, rig, span, Faults()

    def stamps(self) -> dict[int, float]:
        times = ((number, (number - 1) / self.rate) for number in range(1, self.length + 1))
        return {number: time for number, time in times if self.span.holds(time)}

    def _frame(self, bgr: np.ndarray, number: int) -> Frame:
        image, rig = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), self.rig
        return Frame(image, (number - 1) / self.rate, number, rig.camera, pose=rig.pose)

    def _rate(self, folder: Path, stated: float) -> float:
        """The user's, or that of a seqinfo.ini."""
        info = folder / "seqinfo.ini"
        return self.rig.rate or (
            read_sequence_number(info, "frameRate") if info.exists() else stated
        )


class Video(Footage):
    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        super().__init__(path, rig, span)
        capture = self._open()
        self.length = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        stated = capture.get(cv2.CAP_PROP_FPS)
        self.rate = self._rate(path.parent, stated if stated > 0 else DEFAULT_RATE)

    def __iter__(self) -> Iterator[Frame]:
        capture, count = self._open(), 0
        while not self.span.is_over(count / self.rate):
            if not capture.grab():
                if count < 0.98 * self.length:  # some containers only estimate their length
                    self.faults(
                        "recording", f"{self.path} ends after {count} of its {self.length} frames"
                    )
                return
            if not self.span.awaits(count / self.rate):
                yield self._frame(capture.retrieve()[1], count + 1)
            count += 1

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)
        # FFmpeg would play a text file as ANSI art.
        if not capture.isOpened() or self.path.suffix.lower() == ".txt":
            cause = ", or is an MP4 that was cut off before its index" * (
                self.path.suffix == ".mp4"
            )
            raise TrackerError(f"{self.path} is not a video, a bag or a folder of images{cause}")
        return capture


class ImageFolder(Footage):
    usual_rate = DEFAULT_RATE

    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        super().__init__(path, rig, span)
        self.paths = image_files(path / "img1" if (path / "img1").is_dir() else path)
        if not self.paths:
            raise TrackerError(f"{path} holds no images and is not a bag")
        self.length = len(self.paths)
        self.rate = self._rate(path.parent if path.name == "img1" else path, self.usual_rate)

    def __iter__(self) -> Iterator[Frame]:
        for number in self.stamps():
            path = self.paths[number - 1]
            try:
                image = decompress(path.read_bytes(), cv2.IMREAD_COLOR)
            except (TrackerError, OSError) as error:
                self.faults("image", f"skipping {path}: {error}")
            else:
                yield self._frame(image, number)


def image_files(folder: Path) -> list[Path]:
    paths = (p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and p.name[0] != ".")
    return sorted(paths, key=numeric_order)
