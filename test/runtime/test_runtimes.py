import numpy as np
import pytest
import torch
from helpers import MODEL, clip_on, engine, on_the_cpu

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime import choice
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import assembly


@pytest.mark.parametrize(
    ("runtime", "precision", "pixels", "metres"),
    [
        ("onnxruntime", "fp32", 0.05, 0.002),
        ("openvino", "fp32", 0.05, 0.002),
        ("openvino", "bf16", 2, 0.05),
        ("openvino", "int8", 3, 0.05),
    ],
)
def test_a_clip_gives_the_same_tracks_in_each_runtime(runtime, precision, pixels, metres):
    if precision not in on_the_cpu(runtime).precisions:
        pytest.skip(f"this processor has no {precision}")
    opened = on_the_cpu(runtime, precision)
    expected, actual = (clip_on(each) for each in (engine("torch"), Engine(MODEL, opened)))
    assert len(expected) == 72
    np.testing.assert_array_equal(actual[:, :3], expected[:, :3])
    np.testing.assert_allclose(actual[:, 3:7], expected[:, 3:7], atol=pixels)
    np.testing.assert_allclose(actual[:, 7:], expected[:, 7:], atol=metres)


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_asked_for_and_missing_is_an_error():
    with pytest.raises(TrackerError, match="no CUDA device"):
        choice.choose_runtime(Settings(device="cuda"), [])


class StandIn(Runtime):
    def __init__(self, name, device, precision="auto"):
        self.name, self.device = name, device
        self._take_precision(precision, ["fp16", "fp32"] if device == "cuda" else ["fp32"])


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(choice, "has_driver", lambda: True)
    monkeypatch.setattr(choice, "open_runtime", StandIn)


def chosen(wrong, **settings):
    """Of two networks, the second gives NaN wherever `wrong` says."""
    outputs = (lambda _: 0.0), (lambda runtime: np.nan if wrong(runtime) else 0.0)
    probes = [choice.Probe("the detector", run, lambda a, b: abs(a - b), 0.1) for run in outputs]
    return str(choice.choose_runtime(Settings(**settings), probes))


def test_fp32_is_tried_before_a_gpu_runtime_is_left(gpu):
    assert chosen(lambda _: False) == "tensorrt on cuda in fp16"
    assert chosen(lambda runtime: runtime.precision == "fp16") == "tensorrt on cuda in fp32"
    assert chosen(lambda runtime: runtime.name != "torch") == "torch on cuda in fp16"
    assert " on cpu " in chosen(lambda runtime: runtime.device == "cuda")


@pytest.mark.parametrize("asked", [{"precision": "fp16"}, {"device": "cuda"}])
def test_what_was_asked_of_a_gpu_that_disagrees_with_the_cpu_is_an_error(gpu, asked):
    with pytest.raises(TrackerError, match="the detector differs from the CPU"):
        chosen(lambda runtime: runtime.device == "cuda", **asked)


def test_a_model_that_cannot_be_loaded_is_not_blamed_on_the_gpu(gpu, monkeypatch):
    monkeypatch.setattr(assembly, "tracker_probe", lambda _: choice.Probe("", str, max, 0))
    with pytest.raises(TrackerError, match="^cannot load the detector ./absent"):
        assembly.load_tracker(Settings(detector="./absent"))


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"runtime": "torch", "precision": "int8"}, "no int8 here, only fp32"),
        ({"precision": "fp16"}, "no fp16 here"),
        ({"runtime": "tensorrt"}, "only on a GPU"),
    ],
)
def test_what_a_cpu_cannot_give_is_an_error(asked, cause):
    with pytest.raises(TrackerError, match=cause):
        choice.choose_runtime(Settings(device="cpu", **asked), [])
