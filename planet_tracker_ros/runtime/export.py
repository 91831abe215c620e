"""ONNX exports, cached under a key of all that they depend on."""

import hashlib
import logging
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from planet_tracker_ros.files import atomic_path, cache_folder
from planet_tracker_ros.runtime.graph import Graph

OPSET = 18
logger = logging.getLogger(__name__)


def exported(graph: Graph) -> Path:
    if graph.file:
        return graph.file
    key = hashlib.sha256(repr((graph.weights, graph.inputs, _toolchain())).encode()).hexdigest()
    path = cache_folder() / f"{graph.name}-{key[:20]}.onnx"
    if not path.exists():
        logger.info("exporting %s to %s; this happens once", graph.name, path.parent)
        with atomic_path(path) as draft:
            _export(graph, draft)
    return path


def _export(graph: Graph, path: Path) -> None:
    import torch

    for talkative in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(talkative).setLevel(logging.ERROR)
    inputs, outputs = graph.names or (None, None)
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph.build(),
            tuple(torch.from_numpy(np.zeros(*entry)) for entry in graph.inputs),
            path,
            input_names=inputs,
            output_names=outputs,
            opset_version=OPSET,
            dynamo=True,
            external_data=False,
            verbose=False,
        )


@cache
def _toolchain() -> list[str]:
    """The code that defines the networks, and the libraries that translate it."""
    package = Path(__file__).parents[1]
    sources = [*sorted((package / "network").glob("*.py")), Path(__file__)]
    code = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return [code, *map(version, ("torch", "onnxscript"))]
