"""Where the camera and the sensors beside it are, by TF."""

from contextlib import suppress
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.camera_info import stereo_offset
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.transforms import MissingTransform, TransformTree
from planet_tracker_ros.settings import Settings

LEVEL, RISING = 0.2, 0.5  # sines of an axis's elevation
MAX_LOCALIZER_SILENCE = 3.0  # seconds
OPTICAL = Pose()


class Locator:
    """`mount` is the camera's optical frame in the frame that its images are stamped with."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.tree = settings, TransformTree(settings.odom_frame)
        self.mount = OPTICAL
        self.axes_shown: tuple[str, Pose] | None = None  # a frame, and what its pose showed
        self.beside: dict[str, tuple[int, dict[str, Pose]]] = {}

    def find_mount(self, image: Any, info: Any) -> Pose:
        """Call it for each image, before the others."""
        self.mount = self._with_baseline(image.header.frame_id, self._axes(image), info)
        return self.mount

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
        return pose @ self.mount

    def world_from_odom(self, image: Any) -> Pose:
        """A localizer publishes slowly, and its correction holds until the next."""
        world, odom = self.settings.world_frame, self._state_frame(image)
        time = min(self.time_of(image), self.tree.latest(world, odom))
        with suppress(MissingTransform):
            return self.tree.lookup(world, odom, time)
        return self.tree.lookup(world, odom, min(time, self.tree.last_before(world, odom, time)))

    def doubts(self, image: Any) -> list[str]:
        """What is wrong with TF, though the camera can be placed."""
        world, odom = self.settings.world_frame, self._state_frame(image)
        found = [
            f"{child} has several parents in TF, {' and '.join(parents)}: using {parents[0]}"
            for child, parents in self.tree.contested(image.header.frame_id).items()
        ]
        if self.tree.connects(world, odom):
            silence = self.time_of(image) - self.tree.latest(world, odom)
            if silence > MAX_LOCALIZER_SILENCE:
                found.append(
                    f"TF from {world} to {odom} is {silence:.0f} s old: "
                    f"positions in {world} drift until the localizer is back"
                )
        return found

    def mounted(self, image: Any, sensor: Any) -> Pose:
        """A sensor's frame in the camera's optical frame."""
        offset = self.tree.lookup(image.header.frame_id, sensor.header.frame_id, 0)
        return self.mount.inverse() @ offset

    def depth_camera(self, image: Any, depth: Any, info: Any) -> Pose:
        """The same for its optical frame, which looks about the same way as the camera."""
        frame, offset = depth.header.frame_id, self.mounted(image, depth)
        axes = max((OPTICAL, LEVEL_CAMERA), key=lambda axes: (offset @ axes).rotation[2, 2])
        return offset @ self._with_baseline(frame, axes, info)

    def carried(self, image: Any, sensor: Any, camera: Pose | None) -> Pose:
        """The same, but from the sensor's moment to the image's where the motion is known."""
        odom, frame = self._state_frame(image), sensor.header.frame_id
        if camera:
            with suppress(MissingTransform):
                return camera.inverse() @ self.tree.lookup(odom, frame, seconds_of(sensor))
        return self.mounted(image, sensor)

    def _axes(self, image: Any) -> Pose:
        frame, asked = image.header.frame_id.lstrip("/"), self.settings.camera_axes
        if asked != "auto" or "optical" in frame:
            return LEVEL_CAMERA if asked == "x_forward" else OPTICAL
        for other, pose in self._mounted_beside(frame).items():
            if "optical" in other and np.linalg.norm(pose.translation) < 0.1:  # the same device
                for axes in (LEVEL_CAMERA, OPTICAL):
                    if pose.gap(axes)[1] < 0.1:
                        return axes
        if not (self.axes_shown and self.axes_shown[0] == frame):
            self.axes_shown = self._axes_by_pose(image, frame)
        if not self.axes_shown and frame.endswith("_link"):
            raise TrackerError(
                f"{frame} does not look like an optical frame, and TF does not show its axes: "
                "set camera_axes to x_forward or optical"
            )
        return self.axes_shown[1] if self.axes_shown else OPTICAL

    def _axes_by_pose(self, image: Any, frame: str) -> tuple[str, Pose] | None:
        """An x-forward frame has y level and z rising. Looking down, only its name can tell."""
        state = self._state_frame(image)
        if frame == state or "optical" in state:
            return None
        try:
            _, y, z = self.tree.lookup(state, frame, 0).rotation[2]
        except MissingTransform:
            return None
        is_x_forward = abs(y) < LEVEL and (z > RISING or frame.endswith("_link"))
        return frame, LEVEL_CAMERA if is_x_forward else OPTICAL

    def _with_baseline(self, frame: str, axes: Pose, info: Any) -> Pose:
        """A pair's second camera stamps the first's frame, unless it has one of its own."""
        offset = axes.rotation @ stereo_offset(info)
        if not offset.any() or "right" in frame.lower():
            return axes
        for pose in self._mounted_beside(frame).values():
            if np.linalg.norm(pose.translation + offset) < 0.1 * np.linalg.norm(offset):
                return axes  # that is the first camera's
        return Pose(axes.rotation, offset)

    def _mounted_beside(self, frame: str) -> dict[str, Pose]:
        if self.beside.get(frame, (None,))[0] != self.tree.static_count:
            if len(self.beside) > 4:
                self.beside.clear()
            self.beside[frame] = self.tree.static_count, self.tree.mounted_beside(frame)
        return self.beside[frame][1]

    def _state_frame(self, image: Any) -> str:
        """The continuous frame, or the world's where a tree has no such frame."""
        odom, world = self.settings.odom_frame, self.settings.world_frame
        return odom if self.tree.connects(odom, image.header.frame_id) else world
