"""Picks the runtime: the one asked for, or the fastest that works."""

import logging
import platform
from collections.abc import Callable
from ctypes.util import find_library

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.settings import Settings

CPU_ORDER = ["openvino", "onnxruntime", "torch"]
if platform.machine() != "x86_64":
    CPU_ORDER = ["onnxruntime", "openvino", "torch"]
GPU_ORDER = ["tensorrt", "onnxruntime", "torch"]
FASTEST_FIRST = [*((name, "cuda") for name in GPU_ORDER), *((name, "cpu") for name in CPU_ORDER)]
TOLERANCE = 0.02
logger = logging.getLogger(__name__)


def choose_runtime(
    settings: Settings, probe: Callable[[Runtime], np.ndarray], onnx_only: bool = False
) -> Runtime:
    """A GPU runtime is taken only if `probe` gives the same numbers on it as on the CPU."""
    name, device, precision = settings.runtime, settings.device, settings.precision
    choices = [(n, d) for n, d in FASTEST_FIRST if name in ("auto", n) and device in ("auto", d)]
    if onnx_only and name == "torch":
        raise TrackerError("an exported model needs runtime=onnxruntime or openvino")
    choices, faults = [choice for choice in choices if not (onnx_only and choice[0] == "torch")], []
    for choice in choices or [(name, device)]:
        if choice[1] == "cuda" and device == "auto" and not find_library("cuda"):
            continue
        try:
            runtime = open_runtime(*choice, precision)
            if runtime.device == "cuda":
                _check_against_cpu(runtime, probe, "onnxruntime" if onnx_only else "torch")
        except Exception as error:  # ONNX Runtime's errors have no common base
            faults.append(f"{' on '.join(choice)}: {first_line(error)}")
        else:
            for fault in faults:
                logger.info("passed over %s", fault)
            return runtime
    asked, causes = f"runtime={name}, device={device} and precision={precision}", "; ".join(faults)
    raise TrackerError(f"cannot run with {asked}: {causes or 'there is no NVIDIA driver'}")


def open_runtime(name: str, device: str, precision: str = "auto") -> Runtime:
    if name == "openvino":
        from planet_tracker_ros.runtime.openvino_runtime import OpenVinoRuntime

        return OpenVinoRuntime(device, precision)
    if name in ("onnxruntime", "tensorrt"):
        from planet_tracker_ros.runtime.onnx_runtime import OnnxRuntime

        return OnnxRuntime(name, device, precision)
    from planet_tracker_ros.runtime.torch_runtime import TorchRuntime

    return TorchRuntime(device, precision)


def _check_against_cpu(
    runtime: Runtime, probe: Callable[[Runtime], np.ndarray], reference: str
) -> None:
    difference = np.abs(probe(runtime) - probe(open_runtime(reference, "cpu"))).max()
    if not difference <= TOLERANCE:
        raise TrackerError(f"its output differs from the CPU's by {difference:.3g}")
