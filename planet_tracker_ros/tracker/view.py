"""A frame made ready for the network."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry import image_motion, point_map
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.registration import depth_image
from planet_tracker_ros.geometry.resizing import fitted_size
from planet_tracker_ros.geometry.upright import ROTATIONS, turned_camera
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.settings import AUTOMATIC, Settings

DepthModel = Callable[[np.ndarray, Camera], np.ndarray]
ROTATE_CODES = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


@dataclass(frozen=True)
class View:
    image: np.ndarray
    ranging: point_map.Ranging
    optics: np.ndarray  # see AnchoredLocalization
    camera: Camera  # a stand-in if the frame has none; then there is no pose and no point
    pose: Pose | None
    source: str  # of the points
    turns: int = 0  # that made the camera's image upright

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return image_motion.thumbnail(self.image)

    @staticmethod
    def of(
        frame: Frame,
        settings: Settings,
        engine: Engine,
        depth_model: DepthModel | None,
        turns: int = 0,
    ) -> "View":
        """`frame` has been turned upright already."""
        asked = settings.tracker_megapixels
        pixels = engine.architecture.image_area if asked == AUTOMATIC else 1e6 * asked
        size = width, height = engine.model.size or fitted_size(frame.size, pixels)
        cells = width // point_map.POINT_MAP_STRIDE, height // point_map.POINT_MAP_STRIDE
        camera = frame.camera or Camera((1.0, frame.size[0] / frame.size[1]))
        pose = frame.pose if frame.camera else None
        on_ground = settings.geometry == "ground"
        depth, source = frame.depth if settings.uses("depth") else None, "depth"
        cloud = frame.cloud if settings.uses("cloud") else None
        if cloud is not None and (depth is None or not (depth > 0).any()):
            depth, source = depth_image(cloud, camera, cells), "cloud"
        if depth_model and frame.camera:
            depth, source = depth_model(frame.image, frame.camera), "monocular"
        if on_ground and pose:
            clearance = max(0.0, pose.translation[2] - settings.ground_height)
            ranging, source = point_map.ground_ranging(clearance, camera, pose, cells), "ground"
        elif frame.camera and depth is not None:
            upright = pose if pose and not pose.is_unturned else point_map.LEVEL_CAMERA
            ranging = point_map.depth_ranging(depth, camera, upright, cells)
        else:
            ranging, source = point_map.ground_ranging(0, camera, Pose(), cells), "none"
        optics = np.array([*camera.focal, on_ground])
        return View(engine.fit(frame.image, size), ranging, optics, camera, pose, source, turns)


def turned_frame(frame: Frame, turns: int) -> Frame:
    """As a camera would have taken it that was not rolled. Its detections stay as they are."""
    if not turns:
        return frame
    rotation = ROTATIONS[turns]
    return replace(
        frame,
        image=cv2.rotate(frame.image, ROTATE_CODES[turns]),
        camera=frame.camera and turned_camera(frame.camera, turns),
        depth=None if frame.depth is None else np.rot90(frame.depth, turns).copy(),
        cloud=None if frame.cloud is None else rotation.apply(frame.cloud),
        pose=frame.pose and frame.pose @ rotation.inverse(),
    )
