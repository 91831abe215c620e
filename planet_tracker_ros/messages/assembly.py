"""Joins each image with the calibration, the depth or cloud, and the pose at its stamp."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Addition, Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.registration import register_depth
from planet_tracker_ros.messages.camera_info import camera_from_info, check_shape, image_size
from planet_tracker_ros.messages.clouds import decode_cloud
from planet_tracker_ros.messages.depth import decode_depth
from planet_tracker_ros.messages.detections import decode_detections
from planet_tracker_ros.messages.images import ImageDecoder
from planet_tracker_ros.messages.locator import Locator
from planet_tracker_ros.messages.outputs import TRACK_FRAME
from planet_tracker_ros.messages.patience import Patience
from planet_tracker_ros.messages.stamps import Timeline, nanoseconds_of, seconds_of
from planet_tracker_ros.messages.stream import Stream
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

TRACKERS_FRAME = re.compile(rf"{TRACK_FRAME}\d+$")  # ours, or another tracker's
ALIGNED = re.compile("aligned|registered")  # in the name of a depth topic


class Assembler:
    """`warn(subject, text)` hears of whatever a frame has to do without."""

    def __init__(
        self, settings: Settings, topics: Topics, warn: Callable[[str, str], None]
    ) -> None:
        self.settings, self.topics, self.warn = settings, topics, warn
        self.locator, self.timeline, self.tf_patience = Locator(settings), Timeline(), Patience()
        self.decode_image = ImageDecoder()
        self.camera_info: Any = None
        self.depth_info: Any = None
        self.depths = Stream(topics.depth or "a depth topic", same_moment=0.015, tolerance=0.06)
        # Lidars turn at 10 Hz.
        self.clouds = Stream(topics.cloud or "a cloud topic", same_moment=0.05, tolerance=0.15)
        self.proposals = Stream(topics.proposals, same_moment=0.002, tolerance=2.0)

    def add_camera_info(self, message: Any) -> None:
        self.camera_info = message

    def add_depth_info(self, message: Any) -> None:
        self.depth_info = message

    def add_transforms(self, message: Any, static: bool = False) -> None:
        for transform in message.transforms:
            if static or not TRACKERS_FRAME.search(transform.child_frame_id):
                self._attempt("transform", partial(self.locator.tree.add, transform, static))

    def is_ready(self, image: Any) -> bool:
        """False while waiting could complete the frame. The first image waits for every stream."""
        stamp = seconds_of(image)
        if self.timeline.restarts(stamp) or self.proposals.awaited(stamp):
            return False
        if self.camera_info is None:
            return True
        if any(stream.awaited(stamp) for stream in self._range_streams(stamp)):
            return False
        known = self.locator.known_until(image)
        behind = known is not None and known < self.locator.time_of(image)
        return not (behind and self.tf_patience.lasts(known or 0.0))

    def gather(self, image: Any, number: int) -> Callable[[], Frame]:
        """Pick what belongs to an image. Decoding is left to the result, which needs no lock.

        Either raises only if the image itself is unusable.
        """
        time, steps = self._time(image), dict[str, Addition | None]()
        if self.settings.detector == "topic":
            steps["proposals"] = self._attempt("proposals", lambda: self._proposals(image))
        camera = self._attempt("camera", self._camera)
        mount = camera and self._attempt(
            "axes", partial(self.locator.find_mount, image, self.camera_info)
        )
        if camera and mount:
            steps["camera"] = partial(_with_camera, camera, mount, self.camera_info)
            if pose := self._attempt("pose", lambda: self._camera_pose(image)):
                steps["pose"] = self._attempt("pose", lambda: self._in_world(image, pose))
            if doubts := self.locator.doubts(image):
                self.warn("transform", "; ".join(doubts))
            if self._uses_depth():
                steps["depth"] = self._attempt("depth", lambda: self._depth(image, camera))
            if self._uses_cloud():
                steps["cloud"] = self._standby(partial(self._cloud, image, pose))

        def decode() -> Frame:
            origin = {"frame_id": image.header.frame_id, "stamp": nanoseconds_of(image)}
            frame = Frame(self.decode_image(image), time, number, **origin)
            for subject, add in steps.items():
                if add and (frame.camera or subject in ("proposals", "camera")):
                    frame = self._attempt(subject, partial(add, frame)) or frame
            return frame

        return decode

    def _attempt(self, subject: str, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except TrackerError as error:
            self.warn(subject, f"no {subject}: {error}")
            return None

    def _time(self, image: Any) -> float:
        stamp, last = seconds_of(image), self.timeline.stamp
        if stamp == last:
            self.warn("stamps", f"the stamps on {self.topics.image} stand still: assuming 30 Hz")
        elif last < np.inf and self.timeline.restarts(stamp):
            self.warn("stamps", f"stamps jumped back by {last - stamp:.3f} s: starting afresh")
        return self.timeline.advance(stamp)

    def _camera(self) -> Camera:
        topic = self.topics.camera_info or "a camera_info topic"
        if self.camera_info is None:
            raise TrackerError(f"nothing has arrived on {topic}, so tracks have no position")
        try:
            return camera_from_info(self.camera_info, self.topics.rectified)
        except TrackerError as error:
            raise TrackerError(f"{topic}: {error}") from error

    def _camera_pose(self, image: Any) -> Pose:
        locator, time = self.locator, self.locator.time_of(image)
        if (known := locator.known_until(image)) is not None:
            self.tf_patience.note(time, known, known < time)
        return locator.camera(image)

    def _in_world(self, image: Any, pose: Pose) -> Addition:
        world_from_odom = self.locator.world_from_odom(image)
        return lambda frame: replace(frame, pose=pose, world_from_odom=world_from_odom)

    def _uses_depth(self) -> bool:
        only_a_cloud = (
            self.settings.geometry == "auto" and self.clouds.stamps and not self.depths.stamps
        )
        return self.settings.uses("depth") and not only_a_cloud

    def _uses_cloud(self) -> bool:
        geometry = self.settings.geometry
        return geometry == "cloud" or (geometry == "auto" and bool(self.clouds.stamps))

    def _range_streams(self, stamp: float) -> list[Stream]:
        """Those that an image waits for. A cloud stands in for depth that has stopped."""
        has_depth = self._uses_depth() and self.depths.is_live(stamp)
        if self._uses_cloud() and not has_depth:
            return [self.clouds]
        return [self.depths] if self._uses_depth() else []

    def _standby(self, pick: Callable[[], Addition]) -> Addition:
        """A cloud is decoded, and missed, only if the frame has no depth."""
        try:
            add = pick()
        except TrackerError as error:
            add = partial(_fail, error)
        return lambda frame: frame if frame.depth is not None and frame.depth.any() else add(frame)

    def _depth(self, image: Any, camera: Camera) -> Addition:
        message = self.depths.nearest(seconds_of(image))
        decode = partial(decode_depth, message, self.settings.depth_scale)
        if not (lens := self._depth_lens(image, message, camera)):
            return partial(_with_aligned_depth, decode)
        return lambda frame: replace(
            frame, depth=register_depth(decode(), lens[0], camera, lens[1])
        )

    def _depth_lens(self, image: Any, depth: Any, camera: Camera) -> tuple[Camera, Pose] | None:
        """The depth camera and its pose in the image's optical frame, unless they are aligned."""
        frame, topic = depth.header.frame_id.lstrip("/"), self.topics.depth
        if self.depth_info is None:
            if frame in ("", image.header.frame_id.lstrip("/")) or ALIGNED.search(topic):
                return None
            missing = self.topics.depth_info or f"a camera_info beside {topic}"
            raise TrackerError(
                f"{topic} is in {frame}, unlike the image, and nothing has come on {missing}"
            )
        try:
            lens = camera_from_info(self.depth_info, replace(self.topics, image=topic).rectified)
        except TrackerError as error:
            raise TrackerError(f"{self.topics.depth_info}: {error}") from error
        same = _are_alike(lens, camera)
        if same and not self.locator.tree.connects(image.header.frame_id, frame):
            return None
        offset = self.locator.depth_camera(image, depth, self.depth_info)
        return None if same and max(offset.gap(Pose())) < 1e-4 else (lens, offset)

    def _cloud(self, image: Any, pose: Pose | None) -> Addition:
        message = self.clouds.nearest(seconds_of(image))
        offset = self.locator.carried(image, message, pose)
        return lambda frame: replace(frame, cloud=offset.apply(decode_cloud(message)))

    def _proposals(self, image: Any) -> Addition | None:
        if not (latest := self.proposals.take_latest(seconds_of(image))):
            return None
        age, message = latest
        return lambda frame: replace(
            frame, detections=decode_detections(message, frame.time - age, frame.size)
        )


def _with_camera(camera: Camera, mount: Pose, info: Any, frame: Frame) -> Frame:
    check_shape("the calibration", image_size(info), frame.size)
    return replace(frame, camera=camera, mount=mount)


@lru_cache(maxsize=8)
def _are_alike(first: Camera, second: Camera) -> bool:
    """Whether they show each direction in the same place, within the width of a cell."""
    points = np.stack(np.meshgrid(*[np.linspace(0.1, 0.9, 3)] * 2), -1).reshape(-1, 2)
    return np.allclose(second.project(first.rays(points)), points, atol=5e-3)


def _fail(error: TrackerError, frame: Frame) -> Frame:
    raise error


def _with_aligned_depth(decode: Callable[[], np.ndarray], frame: Frame) -> Frame:
    depth = decode()
    check_shape("without a camera_info of its own, it", depth.shape[::-1], frame.size)
    return replace(frame, depth=depth)
