from dataclasses import replace
from types import SimpleNamespace as Message

import numpy as np
import pytest
import torch
from helpers import MODEL, clip_on, engine

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime import choice
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.graph import Graph, signature
from planet_tracker_ros.settings import Settings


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
    try:
        opened = choice.open_runtime(runtime, "cpu", precision)
    except TrackerError as error:
        pytest.skip(f"{runtime}: {error}")
    expected, actual = (clip_on(each) for each in (engine("torch"), Engine(MODEL, opened)))
    assert len(expected) == 72
    np.testing.assert_array_equal(actual[:, :3], expected[:, :3])
    np.testing.assert_allclose(actual[:, 3:7], expected[:, 3:7], atol=pixels)
    np.testing.assert_allclose(actual[:, 7:], expected[:, 7:], atol=metres)


def fail():
    raise RuntimeError("built")


def test_an_export_is_cached_by_weights_and_shape_and_never_half_written(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    graph = Graph("relu", torch.nn.ReLU, signature([np.zeros((1, 3), np.float32)]), "weights")
    path = exported(graph)
    assert exported(replace(graph, build=fail)) == path
    before = set(path.parent.iterdir())
    for change in ({"weights": "others"}, {"inputs": signature([np.zeros((1, 4), np.float32)])}):
        with pytest.raises(RuntimeError, match="built"):
            exported(replace(graph, build=fail, **change))
    assert set(path.parent.iterdir()) == before


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_asked_for_and_missing_is_an_error():
    with pytest.raises(TrackerError, match="no CUDA device"):
        choice.choose_runtime(Settings(device="cuda"), fail)


def test_auto_passes_over_a_gpu_runtime_that_disagrees_with_the_cpu(monkeypatch):
    monkeypatch.setattr(choice, "find_library", lambda name: "libcuda.so")
    monkeypatch.setattr(
        choice, "open_runtime", lambda name, device, *_: Message(name=name, device=device)
    )

    def probe(runtime):
        return np.array([float(runtime.name != "torch")])

    assert choice.choose_runtime(Settings(), probe) == Message(name="torch", device="cuda")
    with pytest.raises(TrackerError, match="differs from the CPU"):
        choice.choose_runtime(Settings(runtime="onnxruntime", device="cuda"), probe)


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
        choice.choose_runtime(Settings(device="cpu", **asked), fail)
