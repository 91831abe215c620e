"""Runs exports in OpenVINO on the CPU, in int8 or bf16 where the graph and the processor allow."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.cache import cache_entry
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.export import derived_name, exported
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime

# OpenVINO and NNCF report their use to Intel, unless this module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

# Without one of these, int8 products can saturate, and gain little.
INT8_UNITS = {"avx_vnni", "avx512_vnni", "amx_int8"}


class OpenVinoRuntime(Runtime):
    name = "openvino"

    def __init__(self, device: str, precision: str = "auto") -> None:
        if device != "cpu":
            raise TrackerError("OpenVINO runs only on the CPU")
        self.device, self.core = device, openvino.Core()
        self.has_bf16 = "BF16" in self.core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        has_int8 = not INT8_UNITS.isdisjoint(Path("/proc/cpuinfo").read_text().split())
        self._take_precision(precision, ["int8"] * has_int8 + ["bf16"] * self.has_bf16 + ["fp32"])

    def load(self, graph: Graph) -> Program:
        source = exported(graph)
        if self.precision == "int8" and graph.fewest_bits <= 8 and not graph.file:
            from planet_tracker_ros.runtime.quantization import quantized

            source = quantized(graph, self.core)
        rounded = self.has_bf16 and self.precision != "fp32" and graph.fewest_bits <= 16
        options = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "bf16" if rounded else "f32",
            "INFERENCE_NUM_THREADS": self.threads_for(graph),
            # Pinned threads would collide with those of a second tracker on the same machine.
            "ENABLE_CPU_PINNING": False,
        }
        with source as path:
            model = self._with_half_maps(self.core.read_model(path), graph)
            causes = path.parent.name, self.precision, graph.inputs, openvino.__version__
            with cache_entry(derived_name(graph, "openvino", *causes)) as folder:
                compiled = self.core.compile_model(
                    model, "CPU", options | {"CACHE_DIR": str(folder)}
                )
        request = compiled.create_infer_request()

        def run(*inputs: Any) -> Sequence[Any]:
            return request.infer(inputs, share_inputs=True).to_tuple()

        return run

    def _with_half_maps(self, model: Any, graph: Graph) -> Any:
        """Feature maps pass between graphs in fp16: laying them out in fp32 is a slow path."""
        steps = openvino.preprocess.PrePostProcessor(model)
        for index in range(graph.resident if self.precision != "fp32" else 0):
            steps.output(index).tensor().set_element_type(openvino.Type.f16)
        for index, (_, kind) in enumerate(graph.inputs):
            if kind == np.float16:
                steps.input(index).tensor().set_element_type(openvino.Type.f16)
        return steps.build()
