"""Runs exports in ONNX Runtime, on the CPU or, with onnxruntime-gpu, on a GPU."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.graph import Graph, Program

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # noqa: E402

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


class OnnxRuntime:
    name = "onnxruntime"

    def __init__(self, device: str) -> None:
        self.device, self.provider = device, PROVIDERS[device]
        if self.provider not in onnxruntime.get_available_providers():
            raise TrackerError(f"ONNX Runtime has no {self.provider}: install onnxruntime-gpu")

    def load(self, graph: Graph) -> Program:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.intra_op_num_threads = len(os.sched_getaffinity(0))
        # Each graph has its own threads, which must not spin while the next graph runs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(exported(graph), options, [self.provider])
        if self.provider not in session.get_providers():  # it falls back without an error
            raise TrackerError(f"ONNX Runtime could not start its {self.provider}")
        names = [entry.name for entry in session.get_inputs()]
        results = [entry.name for entry in session.get_outputs()]

        def run(*inputs: Any) -> Sequence[Any]:
            binding = session.io_binding()
            for name, part in zip(names, inputs, strict=True):
                bind = (
                    binding.bind_cpu_input
                    if isinstance(part, np.ndarray)
                    else binding.bind_ortvalue_input
                )
                bind(name, part)
            for name in results:
                binding.bind_output(name, self.device if graph.resident else "cpu")
            session.run_with_iobinding(binding)
            return binding.get_outputs() if graph.resident else binding.copy_outputs_to_cpu()

        return run

    def fetch(self, resident: Any) -> np.ndarray:
        return resident.numpy()
