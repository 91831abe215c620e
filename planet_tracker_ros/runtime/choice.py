"""Picks the runtime: the one asked for, or the fastest that works."""

import logging
import platform
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.nvidia import has_driver
from planet_tracker_ros.settings import Settings

CPU_ORDER = ["openvino", "onnxruntime", "torch"]
if platform.machine() != "x86_64":
    CPU_ORDER = ["onnxruntime", "openvino", "torch"]
GPU_ORDER = ["tensorrt", "onnxruntime", "torch"]
FASTEST_FIRST = [*((name, "cuda") for name in GPU_ORDER), *((name, "cpu") for name in CPU_ORDER)]
logger = logging.getLogger(__name__)


class Probe(NamedTuple):
    """One network on a built-in input, by which a GPU is compared with the CPU."""

    network: str
    run: Callable[[Runtime], np.ndarray]
    difference: Callable[[np.ndarray, np.ndarray], float]  # of an output from the CPU's
    tolerance: float


def choose_runtime(settings: Settings, probes: list[Probe], onnx_only: bool = False) -> Runtime:
    """A GPU runtime is taken only if every probe gives the CPU's numbers on it."""
    faults: list[str] = []
    expected: list[np.ndarray] = []
    for runtime in _candidates(settings, onnx_only, faults):
        if runtime.device == "cuda":
            if not expected:  # a model that fails on the CPU is no fault of the GPU's
                cpu = open_runtime("onnxruntime" if onnx_only else "torch", "cpu")
                expected = [probe.run(cpu) for probe in probes]
            if fault := _first_fault(runtime, probes, expected):
                faults.append(f"{runtime}: {fault}")
                continue
        for fault in faults:
            logger.info("passed over %s", fault)
        return runtime
    asked = f"runtime={settings.runtime}, device={settings.device}"
    causes = "; ".join(faults) or "there is no NVIDIA driver"
    raise TrackerError(f"cannot run with {asked} and precision={settings.precision}: {causes}")


def open_runtime(name: str, device: str, precision: str = "auto") -> Runtime:
    if name == "openvino":
        from planet_tracker_ros.runtime.openvino_runtime import OpenVinoRuntime

        return OpenVinoRuntime(device, precision)
    if name in ("onnxruntime", "tensorrt"):
        from planet_tracker_ros.runtime.onnx_runtime import OnnxRuntime

        return OnnxRuntime(name, device, precision)
    from planet_tracker_ros.runtime.torch_runtime import TorchRuntime

    return TorchRuntime(device, precision)


def _candidates(settings: Settings, onnx_only: bool, faults: list[str]) -> Iterator[Runtime]:
    """The fastest first, and a GPU's fp32 after its fp16. Those that do not open go to `faults`."""
    if onnx_only and settings.runtime == "torch":
        raise TrackerError("an exported model needs runtime=onnxruntime or openvino")
    choices = [
        (name, device)
        for name, device in FASTEST_FIRST
        if settings.runtime in ("auto", name) and settings.device in ("auto", device)
        if not (onnx_only and name == "torch")
    ]
    for name, device in choices or [(settings.runtime, settings.device)]:
        if device == "cuda" and settings.device == "auto" and not has_driver():
            continue
        try:
            runtime = open_runtime(name, device, settings.precision)
        except Exception as error:  # ONNX Runtime's errors have no common base
            faults.append(f"{name} on {device}: {first_line(error)}")
            continue
        yield runtime
        if settings.precision == "auto" and runtime.precision == "fp16":
            yield open_runtime(name, device, "fp32")


def _first_fault(runtime: Runtime, probes: list[Probe], expected: list[np.ndarray]) -> str:
    for probe, on_the_cpu in zip(probes, expected, strict=True):
        try:
            difference = probe.difference(probe.run(runtime), on_the_cpu)
        except Exception as error:
            return first_line(error)
        if not difference <= probe.tolerance:
            return f"{probe.network} differs from the CPU's by {difference:.3g}"
    return ""
