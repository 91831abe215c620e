"""ONNX exports, cached under a key of all that they depend on."""

import hashlib
import logging
import threading
import warnings
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from planet_tracker_ros.files import atomic_path, cache_folder
from planet_tracker_ros.runtime.graph import Graph

OPSET = 18
ONE_AT_A_TIME = threading.Lock()  # building and exporting a network change global state
logger = logging.getLogger(__name__)


def exported(graph: Graph) -> Path:
    if graph.file:
        return graph.file
    # Maps in fp16 are a runtime's own affair.
    inputs = [(shape, np.dtype("f4") if kind == "f2" else kind) for shape, kind in graph.inputs]
    path = cache_folder() / f"{graph.name}-{_key(graph.weights, inputs, _toolchain())}.onnx"
    with ONE_AT_A_TIME:
        if not path.exists():
            logger.info("exporting %s to %s; this happens once", graph.name, path.parent)
            with atomic_path(path) as draft:
                _export(replace(graph, inputs=tuple(inputs)), draft)
    return path


def derived_path(export: Path, kind: str, *causes: object) -> Path:
    """Where to keep what a runtime makes of an export."""
    identity = (
        export.name if export.parent == cache_folder() else (export, export.stat().st_mtime_ns)
    )
    return cache_folder() / f"{export.stem}-{kind}-{_key(identity, *causes)}"


def _key(*causes: object) -> str:
    return hashlib.sha256(repr(causes).encode()).hexdigest()[:20]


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
    sources += [package / "geometry" / name for name in ("point_map.py", "resizing.py")]
    code = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return [code, *map(version, ("torch", "onnxscript"))]
