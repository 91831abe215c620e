"""Joins each image with the calibration, the depth or cloud, and the pose at its stamp."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.registration import register_depth
from planet_tracker_ros.messages.camera_info import camera_from_info, is_rectified
from planet_tracker_ros.messages.clouds import decode_cloud
from planet_tracker_ros.messages.depth import decode_depth
from planet_tracker_ros.messages.images import decode_image
from planet_tracker_ros.messages.outputs import TRACK_FRAME_PREFIX
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.stream import Stream
from planet_tracker_ros.messages.transforms import MissingTransform, TransformTree
from planet_tracker_ros.settings import Settings

LONGEST_WAIT = 0.25  # seconds that an image waits for its depth and its pose
STILL_COMING = 0.5  # a stream whose newest stamp is further behind than this is not waited for
OWN_FRAME = re.compile(rf"{TRACK_FRAME_PREFIX}\d+")


class Assembler:
    """`warn(subject, text)` hears of whatever a frame has to do without."""

    def __init__(
        self, settings: Settings, image_topic: str, warn: Callable[[str, str], None]
    ) -> None:
        self.settings, self.rectified, self.warn = settings, is_rectified(image_topic), warn
        self.tree = TransformTree()
        self.camera_info: Any = None
        self.depth_info: Any = None
        self.depths = Stream("depth image", same_moment=0.015, tolerance=0.06)
        self.clouds = Stream("cloud", same_moment=0.05, tolerance=0.15)  # lidars turn at 10 Hz
        self.started = False

    def add_camera_info(self, message: Any) -> None:
        self.camera_info = message

    def add_depth_info(self, message: Any) -> None:
        self.depth_info = message

    def add_depth(self, message: Any) -> None:
        if self.settings.uses("depth"):
            self.depths.messages.append(message)

    def add_cloud(self, message: Any) -> None:
        if self.settings.uses("cloud"):
            self.clouds.messages.append(message)

    def add_transforms(self, message: Any, static: bool = False) -> None:
        for transform in message.transforms:
            if not OWN_FRAME.fullmatch(transform.child_frame_id):
                self._attempt("transform", partial(self.tree.add, transform, static))

    def is_ready(self, image: Any) -> bool:
        """False while waiting could complete the frame. The first image waits for every stream."""
        if not self.started:
            return False
        stamp, frame, reference = seconds_of(image), image.header.frame_id, self._state_frame(image)
        lags = [(self.depths if self.depths.messages else self.clouds).lag(stamp)]
        if self.camera_info is not None and self.tree.connects(reference, frame):
            lags.append(
                stamp + self.settings.camera_time_offset - self.tree.latest(reference, frame)
            )
        return not any(0 < lag < STILL_COMING for lag in lags)

    def assemble(self, image: Any, number: int) -> Frame:
        """Raises only if the image itself is unusable."""
        self.started = True
        pixels, stamp = decode_image(image), seconds_of(image)
        camera = self._attempt("camera", self._camera)
        if camera is None:
            return Frame(pixels, stamp, number)
        depth = cloud = None
        if self.depths.messages or self.settings.geometry == "depth":
            depth = self._attempt("depth", lambda: self._depth(image, camera))
        elif self.clouds.messages or self.settings.geometry == "cloud":
            cloud = self._attempt("cloud", lambda: self._cloud(image))
        pose, world_from_odom = self._attempt("pose", lambda: self._poses(image)) or (None, Pose())
        return Frame(pixels, stamp, number, camera, depth, pose, world_from_odom, cloud)

    def _attempt(self, subject: str, action: Callable[[], Any]) -> Any:
        try:
            return action()
        except TrackerError as error:
            self.warn(subject, f"no {subject}: {error}")
            return None

    def _camera(self) -> Camera:
        if self.camera_info is None:
            raise TrackerError("camera_info has not arrived, so tracks have no position")
        return camera_from_info(self.camera_info, self.rectified)

    def _depth(self, image: Any, camera: Camera) -> np.ndarray:
        message = self.depths.nearest(seconds_of(image))
        depth, frames = decode_depth(message), (image.header.frame_id, message.header.frame_id)
        if self.depth_info is None:
            return depth
        source = camera_from_info(self.depth_info, rectified=True)
        same_lens = np.allclose(
            [source.focal, source.centre], [camera.focal, camera.centre], atol=4e-3
        )
        if same_lens and (frames[0] == frames[1] or not self.tree.connects(*frames)):
            return depth
        return register_depth(depth, source, camera, self.tree.lookup(*frames, 0))

    def _cloud(self, image: Any) -> np.ndarray:
        """Where the robot's motion is known, it carries the points to the image's moment."""
        message, odom = self.clouds.nearest(seconds_of(image)), self._state_frame(image)
        camera, lidar = image.header.frame_id, message.header.frame_id
        try:
            offset = self._poses(image)[0].inverse() @ self.tree.lookup(
                odom, lidar, seconds_of(message)
            )
        except MissingTransform:
            offset = self.tree.lookup(camera, lidar, 0)
        return offset.apply(decode_cloud(message))

    def _poses(self, image: Any) -> tuple[Pose, Pose]:
        world, odom = self.settings.world_frame, self._state_frame(image)
        time = seconds_of(image) + self.settings.camera_time_offset
        pose = self.tree.lookup(odom, image.header.frame_id, time)
        # A localizer publishes slowly, and its correction holds until the next.
        return pose, self.tree.lookup(world, odom, min(time, self.tree.latest(world, odom)))

    def _state_frame(self, image: Any) -> str:
        """The continuous frame, or the world's where a tree has no such frame."""
        odom = self.settings.odom_frame
        return (
            odom if self.tree.connects(odom, image.header.frame_id) else self.settings.world_frame
        )
