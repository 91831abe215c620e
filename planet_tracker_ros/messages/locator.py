"""Where the camera and the sensors beside it are, by TF."""

from contextlib import suppress
from typing import Any

from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.transforms import MissingTransform, TransformTree
from planet_tracker_ros.settings import Settings

# Sines of an axis's elevation.
LEVEL, RISING = 0.2, 0.25


def optical_axes(settings: Settings) -> Pose:
    """The optical frame's pose in the frame that the camera stamps its images with."""
    return LEVEL_CAMERA if settings.camera_axes == "x_forward" else Pose()


class Locator:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.tree = settings, TransformTree()

    def time_of(self, image: Any) -> float:
        return seconds_of(image) + self.settings.camera_time_offset

    def known_until(self, image: Any) -> float | None:
        """The last time with a pose for this camera; None if TF does not reach it."""
        frames = self._state_frame(image), image.header.frame_id
        return self.tree.latest(*frames) if self.tree.connects(*frames) else None

    def camera(self, image: Any) -> Pose:
        """The optical frame in the continuous one."""
        frame = image.header.frame_id
        pose = self.tree.lookup(self._state_frame(image), frame, self.time_of(image))
        return pose @ optical_axes(self.settings)

    def world_from_odom(self, image: Any) -> Pose:
        """A localizer publishes slowly, and its correction holds until the next."""
        world, odom = self.settings.world_frame, self._state_frame(image)
        return self.tree.lookup(
            world, odom, min(self.time_of(image), self.tree.latest(world, odom))
        )

    def looks_x_forward(self, image: Any, camera: Pose | None) -> bool:
        """Such a frame has y level and z rising. Without TF, only its name can tell."""
        frame = image.header.frame_id.lstrip("/")
        if camera and frame != self._state_frame(image):
            _, y, z = camera.rotation[2]
            return abs(y) < LEVEL and z > RISING
        named = frame.endswith("_link") and "optical" not in frame
        return named and self.settings.camera_axes == "optical"

    def mounted(self, image: Any, sensor: Any) -> Pose:
        """A sensor's frame in the camera's optical frame."""
        offset = self.tree.lookup(image.header.frame_id, sensor.header.frame_id, 0)
        return optical_axes(self.settings).inverse() @ offset

    def depth_camera(self, image: Any, depth: Any) -> Pose:
        """The same for its optical frame. Its axes are the image's, unless it is named optical."""
        frame = depth.header.frame_id
        named = "optical" in frame and frame != image.header.frame_id
        return self.mounted(image, depth) @ (Pose() if named else optical_axes(self.settings))

    def carried(self, image: Any, sensor: Any, camera: Pose | None) -> Pose:
        """The same, but from the sensor's moment to the image's where the motion is known."""
        odom, frame = self._state_frame(image), sensor.header.frame_id
        if camera:
            with suppress(MissingTransform):
                return camera.inverse() @ self.tree.lookup(odom, frame, seconds_of(sensor))
        return self.mounted(image, sensor)

    def _state_frame(self, image: Any) -> str:
        """The continuous frame, or the world's where a tree has no such frame."""
        odom, world = self.settings.odom_frame, self.settings.world_frame
        return odom if self.tree.connects(odom, image.header.frame_id) else world
