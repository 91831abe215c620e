"""Depth from one image, by a transformers model that gives metres."""

import numpy as np

from planet_tracker_ros.geometry.resizing import MULTIPLE, fitted_size
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.hub_model import HubModel

USUAL_SIZE = (640, 480)


class MonocularDepth:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self.model = model = HubModel("depth_model", name, runtime)
        kind = model.config.get("model_type")
        if kind == "glpn":
            model.preprocessing.setdefault("do_normalize", False)
        elif kind != "depth_anything" or model.config.get("depth_estimation_type") != "metric":
            fault = (
                "its depth is relative"
                if kind in ("depth_anything", "dpt")
                else f"it is a {kind} model"
            )
            raise model.failure(f"{fault}; take a metric Depth Anything, or a GLPN")

    def __call__(self, image: np.ndarray) -> np.ndarray:
        """Metres along the optical axis, at a size of the model's choosing."""
        width, height = self.model.stated_size() or USUAL_SIZE
        multiple = self.model.config.get("patch_size", MULTIPLE)
        size = fitted_size((image.shape[1], image.shape[0]), width * height, multiple)
        return self.model(image, size)[0]
