"""Times Ultralytics with ByteTrack on a video, in that package's own environment.

The weights are untrained, so there are no boxes for NMS or ByteTrack to spend time on.
"""

import os
import sys
import time
from itertools import islice
from pathlib import Path

os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false")
os.environ.update(YOLO_CONFIG_DIR=os.getcwd(), OMP_NUM_THREADS=str(len(os.sched_getaffinity(0))))
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino_telemetry"] = None

import torch  # noqa: E402
from ultralytics import YOLO  # noqa: E402

SIZE, WARM_UP = (480, 640), 5
EXPORTS = {"openvino": "_openvino_model", "onnx": ".onnx"}


def hold_openvino_to_fp32():
    """It would choose bf16 by the processor's flags, whatever oneDNN is allowed to use."""
    import openvino

    class Core(openvino.Core):
        def __init__(self):
            super().__init__()
            self.set_property("CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    openvino.Core = Core


if __name__ == "__main__":
    if "ONEDNN_MAX_CPU_ISA" in os.environ:
        hold_openvino_to_fp32()
    name, runtime, video, frames = *sys.argv[1:4], int(sys.argv[4])
    model = YOLO(f"{name}.yaml")
    if runtime != "torch":
        export = Path(name + EXPORTS[runtime])
        if not export.exists():
            model.export(
                format=runtime, imgsz=SIZE, **({"simplify": False} if runtime == "onnx" else {})
            )
        model = YOLO(export, task="detect")
    results = model.track(video, stream=True, tracker="bytetrack.yaml", imgsz=SIZE, device="cpu")
    list(islice(results, WARM_UP))
    torch.set_num_threads(len(os.sched_getaffinity(0)))  # it leaves a core free by itself
    started = time.perf_counter()
    count = sum(1 for _ in islice(results, frames))
    print(1e3 * (time.perf_counter() - started) / count)
