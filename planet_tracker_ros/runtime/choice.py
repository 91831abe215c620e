"""Picks the runtime: the one asked for, or the fastest that works."""

import logging
import platform
from collections.abc import Callable
from ctypes.util import find_library

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.runtime.graph import Runtime

CPU_ORDER = ["openvino", "onnxruntime", "torch"]
if platform.machine() != "x86_64":
    CPU_ORDER = ["onnxruntime", "openvino", "torch"]
FASTEST_FIRST = [("onnxruntime", "cuda"), ("torch", "cuda"), *((name, "cpu") for name in CPU_ORDER)]
TOLERANCE = 0.02
logger = logging.getLogger(__name__)


def choose_runtime(
    name: str, device: str, probe: Callable[[Runtime], np.ndarray], onnx_only: bool = False
) -> Runtime:
    """A GPU runtime is taken only if `probe` gives the same numbers on it as on the CPU."""
    choices = [(n, d) for n, d in FASTEST_FIRST if name in ("auto", n) and device in ("auto", d)]
    if onnx_only and name == "torch":
        raise TrackerError("an exported model needs runtime=onnxruntime or openvino")
    choices, faults = [choice for choice in choices if not (onnx_only and choice[0] == "torch")], []
    for choice in choices or [(name, device)]:
        if choice[1] == "cuda" and device == "auto" and not find_library("cuda"):
            continue
        try:
            runtime = open_runtime(*choice)
            if runtime.device == "cuda":
                _check_against_cpu(runtime, probe)
        except (TrackerError, ImportError, RuntimeError) as error:
            faults.append(f"{' on '.join(choice)}: {first_line(error)}")
        else:
            for fault in faults:
                logger.info("passed over %s", fault)
            return runtime
    raise TrackerError(f"cannot run with runtime={name} and device={device}: {'; '.join(faults)}")


def open_runtime(name: str, device: str) -> Runtime:
    if name == "openvino":
        from planet_tracker_ros.runtime.openvino_runtime import OpenVinoRuntime

        return OpenVinoRuntime(device)
    if name == "onnxruntime":
        from planet_tracker_ros.runtime.onnx_runtime import OnnxRuntime

        return OnnxRuntime(device)
    from planet_tracker_ros.runtime.torch_runtime import TorchRuntime

    return TorchRuntime(device)


def _check_against_cpu(runtime: Runtime, probe: Callable[[Runtime], np.ndarray]) -> None:
    difference = np.abs(probe(runtime) - probe(open_runtime(runtime.name, "cpu"))).max()
    if not difference <= TOLERANCE:
        raise TrackerError(f"its output differs from the CPU's by {difference:.3g}")
