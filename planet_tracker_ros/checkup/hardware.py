"""Whether a GPU is there, and what would run the networks."""

from collections.abc import Iterator
from ctypes.util import find_library
from functools import partial

from planet_tracker_ros.checkup.findings import NOTE, OK, PROBLEM, Finding
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.choice import choose_runtime
from planet_tracker_ros.runtime.probe import probe
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.assembly import checkpoint_of

GPU_ADVICE = "install a CUDA build of PyTorch that suits the driver, or onnxruntime-gpu"


def check_hardware(settings: Settings) -> Iterator[Finding]:
    import torch

    driver = find_library("cuda")
    if torch.cuda.is_available():
        yield Finding(OK, f"{torch.cuda.get_device_name()}, CUDA {torch.version.cuda}")
    elif driver:
        yield Finding(NOTE, f"PyTorch {torch.__version__} cannot use the NVIDIA driver", GPU_ADVICE)
    else:
        yield Finding(NOTE, "no NVIDIA driver")
    try:
        check = partial(probe, checkpoint_of(settings))
        runtime = choose_runtime(settings.runtime, settings.device, check)
    except TrackerError as error:
        yield Finding(
            PROBLEM, str(error), "set runtime and device to auto, or install what is named"
        )
    else:
        yield Finding(OK, f"the networks will run in {runtime.name} on {runtime.device}")
