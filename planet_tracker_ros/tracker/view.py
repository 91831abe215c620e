"""A frame made ready for the network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry import image_motion, point_map
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.registration import depth_image
from planet_tracker_ros.geometry.resizing import resize
from planet_tracker_ros.settings import Settings

DepthModel = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class View:
    image: np.ndarray
    points: np.ndarray
    optics: np.ndarray  # see AnchoredLocalization
    camera: Camera  # a stand-in if the frame has none; then there is no pose and no point
    pose: Pose | None
    source: str  # of the points

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return image_motion.thumbnail(self.image)

    @staticmethod
    def of(
        frame: Frame, settings: Settings, size: tuple[int, int], depth_model: DepthModel | None
    ) -> "View":
        width, height = size
        cells = width // point_map.POINT_MAP_STRIDE, height // point_map.POINT_MAP_STRIDE
        camera = frame.camera or Camera((1.0, frame.size[0] / frame.size[1]))
        pose = frame.pose if frame.camera else None
        on_ground = settings.geometry == "ground"
        depth, source = frame.depth if settings.uses("depth") else None, "depth"
        if depth is None and settings.uses("cloud") and frame.cloud is not None:
            depth, source = depth_image(frame.cloud, camera, cells), "cloud"
        if depth_model and frame.camera:
            depth, source = depth_model(frame.image), "monocular"
        if on_ground and pose:
            points = point_map.ground_point_map(settings.ground_height, camera, pose, cells)
            source = "ground"
        elif frame.camera and depth is not None:
            upright = pose if pose and not pose.is_unturned else point_map.LEVEL_CAMERA
            points = point_map.depth_point_map(depth, camera, upright, cells)
        else:
            points, source = point_map.empty_point_map(cells), "none"
        optics = np.array([*camera.focal, on_ground])
        return View(resize(frame.image, size), points, optics, camera, pose, source)
