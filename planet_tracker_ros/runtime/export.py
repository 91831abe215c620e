"""ONNX exports, cached under a key of all that they depend on."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from planet_tracker_ros.cache import cache_entry, code_digest, entry_name
from planet_tracker_ros.runtime.graph import Graph

OPSET = 18
ONE_AT_A_TIME = threading.Lock()  # building and exporting a network change global state
logger = logging.getLogger(__name__)


@contextmanager
def exported(graph: Graph) -> Iterator[Path]:
    """Yield its ONNX file, which may be pruned after the block."""
    if graph.file:
        yield graph.file
        return
    with cache_entry(derived_name(graph, "onnx")) as folder:
        path = folder / "model.onnx"
        if not path.exists():
            logger.info("exporting %s to %s; this happens once", graph.name, folder.parent)
            with ONE_AT_A_TIME:
                _export(_in_fp32(graph), path)
        yield path


def derived_name(graph: Graph, kind: str, *causes: object) -> str:
    """The cache's entry for the graph's export, or for what a runtime makes of that."""
    if graph.file:
        source: object = graph.file.resolve(), graph.file.stat().st_mtime_ns
    else:
        source = graph.weights, _in_fp32(graph).inputs, _toolchain()
    return entry_name(f"{graph.name}-{kind}", source, *causes)


def _in_fp32(graph: Graph) -> Graph:
    """Maps in fp16 are a runtime's own affair."""
    inputs = ((shape, np.dtype("f4") if kind == "f2" else kind) for shape, kind in graph.inputs)
    return replace(graph, inputs=tuple(inputs))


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
    return [code_digest(sources), *map(version, ("torch", "onnxscript"))]
