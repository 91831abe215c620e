"""Whether a GPU is there, and what would run the networks."""

from collections.abc import Iterator

from planet_tracker_ros.checkup.findings import NOTE, OK, PROBLEM, Finding
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.model_folder import read_model
from planet_tracker_ros.runtime.nvidia import has_driver
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.assembly import checkpoint_of, runtime_for

GPU_ADVICE = "install a CUDA build of PyTorch that suits the driver, or onnxruntime-gpu[cuda,cudnn]"


def check_hardware(settings: Settings) -> Iterator[Finding]:
    driver = has_driver()
    yield Finding(OK, "an NVIDIA driver") if driver else Finding(NOTE, "no NVIDIA driver")
    try:
        runtime = runtime_for(settings, read_model(checkpoint_of(settings)))
    except TrackerError as error:
        yield Finding(
            PROBLEM, str(error), "set runtime and device to auto, or install what is named"
        )
    else:
        yield Finding(OK, f"the networks will run with {runtime}")
        if driver and (settings.device, runtime.device) == ("auto", "cpu"):
            yield Finding(PROBLEM, "no runtime can use the GPU", GPU_ADVICE)
