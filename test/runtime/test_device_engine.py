"""The GPU's graphs and buffers, on the CPU. Only the capture itself needs a GPU."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from gpu_stand_in import as_on_a_gpu, capture_faults, stray_tensors, uint8_readers
from helpers import MODEL, clip_on, engine, table

from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.geometry.resizing import resize
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.checkpoint import save_checkpoint
from planet_tracker_ros.network.device_steps import resized
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.proposals.given import GivenProposals
from planet_tracker_ros.proposals.own import OwnProposals
from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.runtime.device_engine import DeviceEngine
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.model_folder import GRAPHS, read_model
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker
from planet_tracker_ros.tracker.probes import tracker_probe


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


def test_resident_slots_pass_through_the_host_where_onnx_runtime_is_old(device_engine, monkeypatch):
    library = pytest.importorskip("onnxruntime")
    update = library.OrtValue.update_inplace

    def before_1_26(value, array):
        assert isinstance(array, np.ndarray)
        update(value, array)

    monkeypatch.setattr(library.OrtValue, "update_inplace", before_1_26)
    monkeypatch.setattr("planet_tracker_ros.runtime.onnx_runtime.COPIES_ON_DEVICE", False)
    assert_late_proposals_work(device_engine)


@pytest.mark.parametrize(
    ("run", "fault"),
    [
        (lambda values: values.sum().item(), "a read on the host"),
        (lambda values: values + torch.tensor([1.0]), "a tensor from Python's data"),
        (lambda values: values[values > 0], "a shape that depends on data"),
        (lambda values: values.nonzero(), "a shape that depends on data"),
    ],
)
def test_what_a_cuda_graph_cannot_replay_is_noticed(run, fault):
    assert capture_faults(partial(run, torch.ones(3))) == {fault}


@pytest.mark.parametrize(
    ("kind", "copies"),
    [
        (DeviceEngine, {"follow": 1, "decode": 1, "identify": 1, "seed": 0}),
        (Engine, {"encode": 5, "follow": 6, "decode": 6, "identify": 2, "seed": 1}),
    ],
)
def test_each_graph_can_be_captured_and_copies_little_back(kind, copies):
    clip_on(device := kind(MODEL, as_on_a_gpu("torch")))
    assert {step: len(each.fetched) for (step, _), each in device.programs.items()} == copies
    for program in device.programs.values():
        assert not capture_faults(program.replay) and not stray_tensors(program.module)


def test_the_graph_that_finds_a_site_models_own_proposals_can_be_captured(tmp_path):
    save_checkpoint(TrackerNetwork(Architecture(classes=("cone",))), tmp_path / "site.safetensors")
    device = DeviceEngine(tmp_path / "site.safetensors", as_on_a_gpu("torch", halves=True))
    settings = Settings(detector="none", tracker_megapixels=0.02, max_tracks=2)
    Tracker(settings, device, OwnProposals(("cone",))).prepare(patrol().frame(1))
    assert {step for step, _ in device.programs} == set(GRAPHS)
    assert not any(capture_faults(program.replay) for program in device.programs.values())


def test_the_image_is_cast_before_anything_else_as_tensorrt_needs():
    inputs = [np.zeros((1, 96, 128, 3), np.uint8), np.zeros((1, 4, 24, 32), np.float32)]
    with exported(engine("torch")._graph("encode", inputs, 0)) as path:
        assert uint8_readers(path) == {"Cast"}


def test_fp16_passes_the_check_against_the_cpu():
    probe = tracker_probe(read_model(MODEL))
    half, full = map(probe.run, [as_on_a_gpu("torch", halves=True), open_runtime("torch", "cpu")])
    assert 0 < probe.difference(half, full) < probe.tolerance / 2


@pytest.mark.parametrize("step", ["decode", "follow", "seed", "identify"])
def test_the_check_against_the_cpu_notices_a_fault_in_any_step(step):
    probe, runtime = tracker_probe(read_model(MODEL)), as_on_a_gpu("torch")

    def load(graph, load=runtime.load):
        program = load(graph)
        spoilt = graph.name == f"device_{step}"
        return (lambda *inputs: [-part for part in program(*inputs)]) if spoilt else program

    runtime.load = load
    difference = probe.difference(probe.run(runtime), probe.run(open_runtime("torch", "cpu")))
    assert difference > probe.tolerance


@pytest.mark.parametrize("seed", range(6))
def test_the_graph_resizes_as_opencv_does(seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 256, (*rng.integers(20, 700, 2), 3), np.uint8)
    ours = resized(torch.from_numpy(image)[None], (96, 64))[0].numpy()
    np.testing.assert_allclose(ours, resize(image, (96, 64)), atol=2)
