"""Runs exports in ONNX Runtime: on the CPU or, with onnxruntime-gpu, through CUDA or TensorRT."""

import logging
import os
from collections.abc import Sequence
from ctypes import CDLL
from ctypes.util import find_library
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.runtime.export import derived_path, exported
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402
from onnxruntime import OrtValue  # noqa: E402

CPU, CUDA, TENSORRT = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
logger = logging.getLogger(__name__)


class OnnxRuntime(Runtime):
    def __init__(self, name: str, device: str, precision: str = "auto") -> None:
        if (name, device) == ("tensorrt", "cpu"):
            raise TrackerError("TensorRT runs only on a GPU")
        self.name, self.device, self.replays = name, device, device == "cuda"
        self.provider = TENSORRT if name == "tensorrt" else CUDA if self.replays else CPU
        if self.provider not in onnxruntime.get_available_providers():
            raise TrackerError(f"ONNX Runtime has no {self.provider}: install onnxruntime-gpu")
        self.versions = onnxruntime.__version__, self.provider == TENSORRT and _tensorrt_version()
        self._take_precision(precision, ["fp16", "fp32"] if self.replays else ["fp32"])
        self.halves = self.precision == "fp16" and self.provider == CUDA
        if self.replays and hasattr(onnxruntime, "preload_dlls"):
            onnxruntime.preload_dlls()  # those of CUDA that pip installed

    def load(self, graph: Graph) -> Program:
        path = exported(graph)
        if not self.replays:
            session = self._open(graph, path, [(CPU, {})])
            names = [entry.name for entry in session.get_inputs()]
            return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))
        try:
            session = self._open(graph, path, self._providers(graph, path, captured=True))
        except TrackerError:
            raise
        except Exception as error:  # a capture needs a GPU kernel for every operator
            logger.warning("%s runs without a CUDA graph: %s", graph.name, first_line(error))
            session = self._open(graph, path, self._providers(graph, path, captured=False))
        return BoundProgram(session, graph, self.device)

    def _providers(self, graph: Graph, path: Path, captured: bool) -> list[tuple[str, dict]]:
        if self.provider == CUDA:
            return [(CUDA, {"enable_cuda_graph": str(int(captured))})]
        half = self.precision == "fp16" and graph.fewest_bits <= 16
        # TensorRT's own key knows the GPU's architecture, and not the weights or the versions.
        engines = derived_path(path, "tensorrt", half, *self.versions)
        engines.mkdir(parents=True, exist_ok=True)
        options = {
            "trt_cuda_graph_enable": captured,
            "trt_fp16_enable": half,
            "trt_layer_norm_fp32_fallback": True,
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(engines),
        }
        return [(TENSORRT, options), (CUDA, {})]

    def _open(self, graph: Graph, path: Path, providers: list[tuple[str, dict]]) -> Any:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = self.threads_for(graph)
        # Each graph has its own threads, which must not spin while the next graph runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(path, options, providers)
        if self.provider not in session.get_providers():  # it falls back without an error
            raise TrackerError(f"ONNX Runtime could not start its {self.provider}")
        session.disable_fallback()
        return session


class Resident:
    """An output on the device. A copy of it is taken to the host, where no run overwrites it."""

    def __init__(self, value: OrtValue) -> None:
        self.value, self.shape = value, tuple(value.shape())

    def __deepcopy__(self, memo: Any) -> np.ndarray:
        return self.value.numpy().copy()


class BoundProgram:
    """Inputs and outputs are bound once, and apart: a capture's warm-up runs then spoil nothing."""

    def __init__(self, session: Any, graph: Graph, device: str) -> None:
        self.session, self.binding = session, session.io_binding()
        allocate = OrtValue.ortvalue_from_shape_and_type
        self.inputs = [allocate(shape, kind.type, device) for shape, kind in graph.inputs]
        outputs = [allocate(entry.shape, np.float32, device) for entry in session.get_outputs()]
        for entry, value in zip(session.get_inputs(), self.inputs, strict=True):
            self.binding.bind_ortvalue_input(entry.name, value)
        for entry, value in zip(session.get_outputs(), outputs, strict=True):
            self.binding.bind_ortvalue_output(entry.name, value)
        self.resident = [Resident(value) for value in outputs[: graph.resident]]
        self.fetched = outputs[graph.resident :]

    def __call__(self, *inputs: Any) -> Sequence[Any]:
        for fixed, part in zip(self.inputs, inputs, strict=True):
            fixed.update_inplace(part.value if isinstance(part, Resident) else part)
        self.binding.synchronize_inputs()
        self.session.run_with_iobinding(self.binding)
        return [*self.resident, *(value.numpy().copy() for value in self.fetched)]


def _tensorrt_version() -> int:
    library = find_library("nvinfer")
    if not library:
        raise TrackerError("TensorRT's libnvinfer is not on the library path")
    return CDLL(library).getInferLibVersion()
