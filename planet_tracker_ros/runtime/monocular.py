"""Depth from one image, by a transformers model that gives metres."""

import math

import numpy as np

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.resizing import MULTIPLE, covering_size
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.hub_model import HubModel
from planet_tracker_ros.settings import AUTOMATIC, Settings

DEFAULT_SIZES = {"depth_anything": (518, 518), "glpn": (640, 480)}
# The focal length, in image heights, of the cameras that Depth Anything's metric models learnt
# from, by their max_depth: Hypersim's indoors, and Virtual KITTI's outdoors.
TRAINING_FOCALS = {20: 886.81 / 768, 80: 725.01 / 375}


class MonocularDepth:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.model = model = HubModel("depth_model", settings.depth_model, runtime)
        kind = model.config.get("model_type")
        self.training_focal: float | None = None
        if kind == "glpn":
            model.preprocessing.setdefault("do_normalize", False)
        elif kind == "depth_anything" and model.config.get("depth_estimation_type") == "metric":
            self.training_focal = TRAINING_FOCALS.get(model.config.get("max_depth"))
        else:
            relative = kind in ("depth_anything", "dpt")
            fault = "its depth is relative" if relative else f"it is a {kind} model"
            raise model.failure(f"{fault}; take a metric Depth Anything, or a GLPN")
        if settings.depth_model_fov != AUTOMATIC:
            self.training_focal = 0.5 / math.tan(math.radians(settings.depth_model_fov) / 2)
        self.reference_size = model.stated_size() or DEFAULT_SIZES[kind]

    def __call__(self, image: np.ndarray, camera: Camera) -> np.ndarray:
        """Metres along the optical axis, at a size of the model's choosing."""
        multiple = self.model.config.get("patch_size", MULTIPLE)
        size = covering_size((image.shape[1], image.shape[0]), self.reference_size, multiple)
        depth = self.model(image, size)[0]
        if not self.training_focal:
            return depth
        # It judges distance by size in pixels, as if through the lens that it learnt from.
        focal = math.sqrt(math.prod(camera.focal) * math.prod(size))
        return depth * float(focal / (self.training_focal * self.reference_size[1]))
