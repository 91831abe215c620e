"""int8 convolutions for OpenVINO, calibrated on generated pictures and never on a user's frames."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.metadata import version
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.cache import cache_entry, code_digest
from planet_tracker_ros.runtime import pictures
from planet_tracker_ros.runtime.export import ONE_AT_A_TIME, derived_name, exported
from planet_tracker_ros.runtime.graph import Graph

PICTURES = 8
logger = logging.getLogger(__name__)


@contextmanager
def quantized(graph: Graph, core: Any) -> Iterator[Path]:
    """Yield its OpenVINO model, which may be pruned after the block."""
    code = code_digest([Path(__file__), Path(pictures.__file__)])
    name = derived_name(graph, "int8", code, version("nncf"), version("openvino"))
    with cache_entry(name) as folder:
        path = folder / "model.xml"
        if not path.exists():
            with exported(graph) as export, ONE_AT_A_TIME:
                logger.info("calibrating %s for int8; this happens once", graph.name)
                _quantize(core.read_model(export), graph, path)
        yield path


def _quantize(model: Any, graph: Graph, path: Path) -> None:
    logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)  # NNCF imports it
    import nncf
    import openvino

    logging.getLogger("nncf").setLevel(logging.ERROR)
    ((_, height, width, _), _), *others = graph.inputs
    samples = [
        (pictures.dead_leaves(seed, width, height)[None], *(np.zeros(*entry) for entry in others))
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
