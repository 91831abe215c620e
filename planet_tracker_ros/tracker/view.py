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
from planet_tracker_ros.geometry.resizing import fitted_size
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.settings import AUTOMATIC, Settings

DepthModel = Callable[[np.ndarray, Camera], np.ndarray]


@dataclass(frozen=True)
class View:
    image: np.ndarray
    ranging: point_map.Ranging
    optics: np.ndarray  # see AnchoredLocalization
    camera: Camera  # a stand-in if the frame has none; then there is no pose and no point
    pose: Pose | None
    source: str  # of the points

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return image_motion.thumbnail(self.image)

    @staticmethod
    def of(
        frame: Frame, settings: Settings, engine: Engine, depth_model: DepthModel | None
    ) -> "View":
        asked = settings.tracker_megapixels
        pixels = engine.architecture.image_area if asked == AUTOMATIC else 1e6 * asked
        size = width, height = engine.model.size or fitted_size(frame.size, pixels)
        cells = width // point_map.POINT_MAP_STRIDE, height // point_map.POINT_MAP_STRIDE
        camera = frame.camera or Camera((1.0, frame.size[0] / frame.size[1]))
        pose = frame.pose if frame.camera else None
        on_ground = settings.geometry == "ground"
        depth, source = frame.depth if settings.uses("depth") else None, "depth"
        if depth is None and settings.uses("cloud") and frame.cloud is not None:
            depth, source = depth_image(frame.cloud, camera, cells), "cloud"
        if depth_model and frame.camera:
            depth, source = depth_model(frame.image, frame.camera), "monocular"
        if on_ground and pose:
            clearance = pose.translation[2] - settings.ground_height
            ranging, source = point_map.ground_ranging(clearance, camera, pose, cells), "ground"
        elif frame.camera and depth is not None:
            upright = pose if pose and not pose.is_unturned else point_map.LEVEL_CAMERA
            ranging = point_map.depth_ranging(depth, camera, upright, cells)
        else:
            ranging, source = point_map.ground_ranging(0, camera, Pose(), cells), "none"
        optics = np.array([*camera.focal, on_ground])
        return View(engine.fit(frame.image, size), ranging, optics, camera, pose, source)
