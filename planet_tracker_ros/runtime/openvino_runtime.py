"""Runs exports in OpenVINO on the CPU, in bf16 where the graph and the processor allow it."""

import sys
from collections.abc import Sequence
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.graph import Graph, Program

# OpenVINO reports its import to Intel, unless this module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402


class OpenVinoRuntime:
    name = "openvino"

    def __init__(self, device: str) -> None:
        if device != "cpu":
            raise TrackerError("OpenVINO runs only on the CPU")
        self.device, self.core = device, openvino.Core()

    def load(self, graph: Graph) -> Program:
        # Pinned threads would collide with those of a second tracker on the same machine.
        options: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        if not graph.tolerant:
            options["INFERENCE_PRECISION_HINT"] = "f32"
        request = self.core.compile_model(exported(graph), "CPU", options).create_infer_request()

        def run(*inputs: Any) -> Sequence[Any]:
            return request.infer(inputs, share_inputs=True, share_outputs=graph.resident).to_tuple()

        return run

    def fetch(self, resident: Any) -> Any:
        return resident
