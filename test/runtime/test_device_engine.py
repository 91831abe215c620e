"""The GPU's graphs and buffers, on the CPU. Only the capture itself needs a GPU."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import MODEL, clip_on, engine, table
from torch.utils._python_dispatch import TorchDispatchMode

from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.geometry.resizing import resize
from planet_tracker_ros.network.device_steps import resized
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.runtime import onnx_runtime
from planet_tracker_ros.runtime.choice import TOLERANCE, open_runtime
from planet_tracker_ros.runtime.device_engine import DeviceEngine
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.model_folder import read_model
from planet_tracker_ros.runtime.probe import probe
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker


def as_on_a_gpu(name, halves=False):
    runtime = open_runtime(name, "cpu")
    runtime.replays, runtime.halves = True, halves
    if name == "onnxruntime":
        runtime._providers = lambda *_, captured: [(onnx_runtime.CPU, {})]
    return runtime


@pytest.fixture(scope="module", params=["torch", "onnxruntime"])
def device_engine(request):
    return DeviceEngine(MODEL, as_on_a_gpu(request.param, halves=request.param == "onnxruntime"))


def assert_alike(actual, expected):
    np.testing.assert_array_equal(actual[:, :3], expected[:, :3])
    np.testing.assert_allclose(actual[:, 3:7], expected[:, 3:7], atol=0.5)
    np.testing.assert_allclose(actual[:, 7:], expected[:, 7:], atol=0.01)


def test_a_clip_gives_the_cpus_tracks(device_engine):
    assert_alike(clip_on(device_engine), clip_on(engine("torch")))


def test_resident_slots_survive_late_proposals_and_a_rehearsal(device_engine):
    assert_late_proposals_work(device_engine)


def test_separate_graphs_at_fixed_addresses_keep_earlier_frames_for_late_proposals():
    assert_late_proposals_work(Engine(MODEL, as_on_a_gpu("torch")))


def assert_late_proposals_work(on_device):
    def late(engine):
        scene, tracker = patrol(), Tracker(Settings(geometry="ground"), engine, GivenProposals())
        for number in range(1, 15):
            found = scene.detections(number - 3) if number % 4 == 0 else None
            yield tracker.update(replace(scene.frame(number), detections=found))
            if number == 9:
                tracker.prepare(scene.frame(30))

    expected = table(late(engine("torch")))
    assert len(expected) == 33
    assert_alike(table(late(on_device)), expected)


class HostReads(TorchDispatchMode):
    """Notes what a CUDA graph could not replay."""

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, operator, types, arguments=(), named=None):
        if any(word in str(operator) for word in ("_local_scalar", "nonzero", "lift_fresh")):
            self.seen.add(str(operator))
        return operator(*arguments, **named or {})


def test_each_graph_can_be_captured_and_copies_one_table_back():
    clip_on(device := DeviceEngine(MODEL, as_on_a_gpu("torch")))
    copies = {step: len(program.fetched) for (step, _), program in device.programs.items()}
    assert copies == {"follow": 1, "decode": 1, "identify": 1, "seed": 0}
    with HostReads() as reads:
        for program in device.programs.values():
            program.replay()
        assert not reads.seen
        torch.ones(1).item()
    assert reads.seen


def test_fp16_passes_the_check_against_the_cpu():
    runtimes = as_on_a_gpu("torch", halves=True), open_runtime("torch", "cpu")
    half, full = (probe(read_model(MODEL), runtime) for runtime in runtimes)
    assert 0 < np.abs(half - full).max() < TOLERANCE / 2


@pytest.mark.parametrize("seed", range(6))
def test_the_graph_resizes_as_opencv_does(seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 256, (*rng.integers(20, 700, 2), 3), np.uint8)
    ours = resized(torch.from_numpy(image)[None], (96, 64))[0].numpy()
    np.testing.assert_allclose(ours, resize(image, (96, 64)), atol=2)


def test_tensorrt_engines_are_kept_apart_by_all_that_they_depend_on(tmp_path, monkeypatch):
    library = onnx_runtime.onnxruntime
    monkeypatch.setattr(library, "get_available_providers", lambda: [onnx_runtime.TENSORRT])

    def folder(version=10, precision="fp16", export="a.onnx", bits=16):
        monkeypatch.setattr(onnx_runtime, "_tensorrt_version", lambda: version)
        runtime, graph = (
            open_runtime("tensorrt", "cuda", precision),
            SimpleNamespace(fewest_bits=bits),
        )
        (_, options), _ = runtime._providers(graph, tmp_path / export, captured=True)
        assert options["trt_fp16_enable"] == (precision == "fp16" and bits == 16)
        return options["trt_engine_cache_path"]

    for name in ("a.onnx", "b.onnx"):
        (tmp_path / name).touch()
    changes = [{}, {"version": 11}, {"precision": "fp32"}, {"export": "b.onnx"}]
    assert len({folder(**change) for change in changes}) == 4
    assert folder() == folder() != folder(bits=32)
