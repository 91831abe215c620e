"""NVIDIA's libraries, loaded by the versioned names that ONNX Runtime and PyTorch ask for."""

from contextlib import suppress
from ctypes import CDLL
from importlib import import_module

from planet_tracker_ros.errors import TrackerError

TENSORRT_MAJOR = 10  # what onnxruntime-gpu is linked against, from 1.18 to at least 1.32


def has_driver() -> bool:
    try:
        CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def load_tensorrt() -> int:
    """Return its version."""
    with suppress(ImportError):
        import_module("tensorrt_libs")  # pip's, which is on no library path until then
    try:
        return CDLL(f"libnvinfer.so.{TENSORRT_MAJOR}").getInferLibVersion()
    except OSError as error:
        raise TrackerError(f"it needs TensorRT {TENSORRT_MAJOR}: {error}") from error
