"""Runs exports in ONNX Runtime: on the CPU or, with onnxruntime-gpu, through CUDA or TensorRT."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.cache import cache_entry, entry_name
from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.runtime.export import derived_name, exported
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime
from planet_tracker_ros.runtime.nvidia import load_tensorrt

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402
from onnxruntime import OrtValue  # noqa: E402

CPU, CUDA, TENSORRT = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
# Before this, update_inplace takes only arrays. Python 3.10 has no later release than 1.23.
COPIES_ON_DEVICE = tuple(map(int, onnxruntime.__version__.split(".")[:2])) >= (1, 26)
GPU_PACKAGE = "onnxruntime-gpu[cuda,cudnn]"
logger = logging.getLogger(__name__)


class OnnxRuntime(Runtime):
    def __init__(self, name: str, device: str, precision: str = "auto") -> None:
        if (name, device) == ("tensorrt", "cpu"):
            raise TrackerError("TensorRT runs only on a GPU")
        self.name, self.device, self.replays = name, device, device == "cuda"
        self.provider = TENSORRT if name == "tensorrt" else CUDA if self.replays else CPU
        if self.provider not in onnxruntime.get_available_providers():
            raise TrackerError(f"ONNX Runtime has no {self.provider}: install {GPU_PACKAGE}")
        self._take_precision(precision, ["fp16", "fp32"] if self.replays else ["fp32"])
        self.halves = self.precision == "fp16" and self.provider == CUDA
        if self.replays and hasattr(onnxruntime, "preload_dlls"):
            onnxruntime.preload_dlls()  # those of CUDA that pip installed
        self.versions = onnxruntime.__version__, self.provider == TENSORRT and load_tensorrt()

    def load(self, graph: Graph) -> Program:
        with exported(graph) as path:
            if self.replays:
                return BoundProgram(self._open_on_gpu(graph, path), graph, self.device)
            session = self._open(graph, path, [(CPU, {})])
        names = [entry.name for entry in session.get_inputs()]
        return lambda *inputs: session.run(None, dict(zip(names, inputs, strict=True)))

    def _open_on_gpu(self, graph: Graph, path: Path) -> Any:
        try:
            with self._providers(graph, captured=True) as providers:
                return self._open(graph, path, providers)
        except TrackerError:
            raise
        except Exception as error:  # a capture needs a GPU kernel for every operator
            logger.warning("%s runs without a CUDA graph: %s", graph.name, first_line(error))
        with self._providers(graph, captured=False) as providers:
            return self._open(graph, path, providers)

    @contextmanager
    def _providers(self, graph: Graph, captured: bool) -> Iterator[list[tuple[str, dict]]]:
        """With static shapes, TensorRT builds its engines as the session opens, in this block."""
        if self.provider != TENSORRT:
            yield [(self.provider, {"enable_cuda_graph": str(int(captured))})]
            return
        half = self.precision == "fp16" and graph.fewest_bits <= 16
        # TensorRT's own keys know the GPU's architecture, and not the weights or the versions.
        with (
            cache_entry(derived_name(graph, "tensorrt", half, *self.versions)) as engines,
            cache_entry(entry_name("tensorrt-timings", *self.versions)) as timings,
        ):
            options = {
                "trt_cuda_graph_enable": captured,
                "trt_fp16_enable": half,
                "trt_layer_norm_fp32_fallback": True,
                "trt_engine_cache_enable": True,
                "trt_engine_cache_path": str(engines),
                "trt_timing_cache_enable": True,
                "trt_timing_cache_path": str(timings),
            }
            yield [(TENSORRT, options), (CUDA, {})]

    def _open(self, graph: Graph, path: Path, providers: list[tuple[str, dict]]) -> Any:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = self.threads_for(graph)
        # Each graph has its own threads, which must not spin while the next graph runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Its own fallback would hide a failed capture, by opening the session on the CPU.
        session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=0)
        if self.provider not in session.get_providers():  # it falls back without an error
            raise TrackerError(f"its {self.provider} does not load: install {GPU_PACKAGE}")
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
            if isinstance(part, Resident):
                part = part.value if COPIES_ON_DEVICE else part.value.numpy()
            fixed.update_inplace(part)
        self.binding.synchronize_inputs()
        self.session.run_with_iobinding(self.binding)
        return [*self.resident, *(value.numpy().copy() for value in self.fetched)]
