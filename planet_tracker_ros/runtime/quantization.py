"""int8 convolutions for OpenVINO, calibrated on generated pictures and never on a user's frames."""

import hashlib
import logging
from contextlib import redirect_stdout
from importlib.metadata import version
from io import StringIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.runtime.export import ONE_AT_A_TIME, derived_path
from planet_tracker_ros.runtime.graph import Graph

PICTURES, LEAVES = 8, 6000
logger = logging.getLogger(__name__)


def quantized(export: Path, graph: Graph, core: Any) -> Path:
    code = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()
    folder = derived_path(export, "int8", code, version("nncf"), version("openvino"))
    with ONE_AT_A_TIME:
        if not folder.exists():
            logger.info("calibrating %s for int8; this happens once", graph.name)
            with atomic_path(folder) as draft:
                _quantize(core.read_model(export), graph, draft / "model.xml")
    return folder / "model.xml"


def dead_leaves(seed: int, width: int, height: int) -> np.ndarray:
    """Overlapping shapes of every size, which have the statistics of photographs."""
    rng, image = np.random.default_rng(seed), np.zeros((height, width, 3), np.uint8)
    radii = [width + height, *rng.uniform(30, 200, 30), *(2 / rng.uniform(1e-4, 1, LEAVES) ** 0.5)]
    saturation = rng.uniform(5, 50)
    for radius in radii:
        colour = (rng.uniform(0, 255) + rng.normal(0, saturation, 3)).clip(0, 255)
        centre, axes = (
            rng.integers([width, height]),
            [int(radius * rng.uniform(0.3, 2)), int(radius)],
        )
        angle = rng.uniform(0, 180)
        cv2.ellipse(image, centre.tolist(), axes, angle, 0, 360, colour.tolist(), -1, cv2.LINE_AA)
    return image


def _quantize(model: Any, graph: Graph, path: Path) -> None:
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF imports it
    import nncf
    import openvino

    nncf.set_log_level(logging.ERROR)
    ((_, height, width, _), _), *others = graph.inputs
    samples = [
        (dead_leaves(seed, width, height)[None], *(np.zeros(*entry) for entry in others))
        for seed in range(PICTURES)
    ]
    scope = getattr(nncf, "Scope", None) or nncf.IgnoredScope  # its name on Python 3.10
    spared = scope(names=sorted(_outside_the_backbone(model)), validate=False)
    with redirect_stdout(StringIO()):  # its progress bars
        model = nncf.quantize(
            model,
            nncf.Dataset(samples),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=PICTURES,
            ignored_scope=spared,
        )
    path.parent.mkdir()
    openvino.save_model(model, path, compress_to_fp16=False)


def _outside_the_backbone(model: Any) -> set[str]:
    """What follows the last convolutions, and what reads anything but the image."""
    operations = model.get_ordered_ops()
    feeding, tainted = set[str](), {each.friendly_name for each in model.get_parameters()[1:]}
    for operation in operations:
        if tainted & _sources(operation):
            tainted.add(operation.friendly_name)
    for operation in reversed(operations):
        name = operation.friendly_name
        if name in feeding or (operation.get_type_name() == "Convolution" and name not in tainted):
            feeding |= {name, *_sources(operation)}
    return {operation.friendly_name for operation in operations} - feeding


def _sources(operation: Any) -> set[str]:
    return {value.get_node().friendly_name for value in operation.input_values()}
