"""Videos and folders of images. Their camera, if it is known, stands still."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import numeric_order
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.camera_info import check_shape
from planet_tracker_ros.messages.gain import AutoGain
from planet_tracker_ros.messages.pixels import decompress_picture
from planet_tracker_ros.replay.recording import Faults, Span
from planet_tracker_ros.text_files import read_sequence_number

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
DEFAULT_RATE = 30.0
MAX_ROUNDING = 1.5e-3  # seconds; Matroska keeps whole milliseconds
MIN_WHOLE_SHARE = 0.98  # some containers only estimate their length


@dataclass(frozen=True)
class Rig:
    """What a user knows about footage, and the file does not."""

    rate: float | None = None
    camera: Camera | None = None
    pose: Pose | None = None
    calibrated_size: tuple[float, float] | None = None  # without it, pixels are taken as square


class Footage:
    """Its frames come at a steady rate, unless a video has other times for them."""

    length: int
    rate: float

    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        self.path, self.rig, self.span, self.faults = path, rig, span, Faults()

    def stamps(self) -> dict[int, float]:
        times = ((number, (number - 1) / self.rate) for number in range(1, self.length + 1))
        return {number: time for number, time in times if self.span.holds(time)}

    def _frame(self, bgr: np.ndarray, number: int, time: float) -> Frame:
        image = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        rig = self.rig
        if rig.camera:
            across, down = rig.camera.focal
            shape = rig.calibrated_size or (round(len(image) * down / across), len(image))
            try:
                check_shape("the calibration", shape, (image.shape[1], image.shape[0]))
            except TrackerError as error:
                self.faults("camera", f"no camera, so tracks have no position: {error}")
                return Frame(image, time, number)
        return Frame(image, time, number, rig.camera, pose=rig.pose)

    def _given_rate(self, folder: Path) -> float | None:
        """The user's, or that of a seqinfo.ini."""
        info = folder / "seqinfo.ini"
        return self.rig.rate or (read_sequence_number(info, "frameRate") if info.exists() else None)


class Video(Footage):
    """Its frames have the file's own times, unless a rate is given."""

    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        super().__init__(path, rig, span)
        capture = self._open()
        self.length = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        stated = capture.get(cv2.CAP_PROP_FPS)
        self.stated_rate = stated if stated > 0 else DEFAULT_RATE
        self.given_rate = self._given_rate(path.parent)
        self.rate = self.given_rate or self.stated_rate

    def __iter__(self) -> Iterator[Frame]:
        capture = self._open()
        clock = VideoClock(self.stated_rate)
        while capture.grab():
            own_time = clock.advance(capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3)
            time = (clock.count - 1) / self.rate if self.given_rate else own_time
            if self.span.is_over(time):
                return
            if not self.span.awaits(time):
                yield self._frame(capture.retrieve()[1], clock.count, time)
        # Where the rate varies, a stated length may be only the duration times the stated rate.
        if max(clock.count, clock.end * self.stated_rate) < MIN_WHOLE_SHARE * self.length:
            self.faults(
                "recording", f"{self.path} ends after {clock.count} of its {self.length} frames"
            )

    def stamps(self) -> dict[int, float]:
        clock = VideoClock(self.stated_rate)
        times = [] if self.given_rate else [clock.advance(t) for t in self._packet_times()]
        if all(time == index / self.rate for index, time in enumerate(times)):
            return super().stamps()
        return {number: time for number, time in enumerate(times, 1) if self.span.holds(time)}

    def _packet_times(self) -> list[float]:
        """In the order of showing, as far as the file can be read."""
        times = []
        with (
            suppress(av.FFmpegError, UnicodeError),
            av.open(str(self.path.resolve())) as file,
        ):
            for packet in file.demux(video=0):
                if packet.size and not packet.is_discard and packet.pts is not None:
                    times.append(float(packet.pts * packet.time_base))
        return sorted(times)

    def _open(self) -> cv2.VideoCapture:
        capture = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)
        # FFmpeg would play a text file as ANSI art.
        if not capture.isOpened() or self.path.suffix.lower() == ".txt":
            cause = ", or is an MP4 that was cut off before its index" * (
                self.path.suffix == ".mp4"
            )
            raise TrackerError(f"{self.path} is not a video, a bag or a folder of images{cause}")
        return capture


class VideoClock:
    """Seconds from a video's first frame. Where the file's times fail, its rate stands in."""

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.count = 0
        self.origin = 0.0
        self.time = 0.0
        self.end = 0.0  # of the last frame, if it lasts as long as the one before

    def advance(self, stamp: float) -> float:
        if not self.count:
            self.origin = stamp
        elif stamp - self.origin <= self.time:
            self.origin = stamp - self.time - 1 / self.rate
        steady = self.count / self.rate
        time = steady if abs(stamp - self.origin - steady) < MAX_ROUNDING else stamp - self.origin
        self.end = 2 * time - self.time
        self.time = time
        self.count += 1
        return time


class ImageFolder(Footage):
    usual_rate = DEFAULT_RATE

    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        super().__init__(path, rig, span)
        self.paths = image_files(path / "img1" if (path / "img1").is_dir() else path)
        if not self.paths:
            raise TrackerError(f"{path} holds no images and is not a bag")
        self.length = len(self.paths)
        self.rate = (
            self._given_rate(path.parent if path.name == "img1" else path) or self.usual_rate
        )

    def __iter__(self) -> Iterator[Frame]:
        gain = AutoGain()
        for number, time in self.stamps().items():
            path = self.paths[number - 1]
            try:
                image = gain(decompress_picture(path.read_bytes(), cv2.IMREAD_COLOR))
            except (TrackerError, OSError) as error:
                self.faults("image", f"skipping {path}: {error}")
            else:
                yield self._frame(image, number, time)


def image_files(folder: Path) -> list[Path]:
    paths = (p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and p.name[0] != ".")
    return sorted(paths, key=numeric_order)
