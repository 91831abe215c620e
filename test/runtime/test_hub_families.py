"""Each family of hub model, with small random weights, through each runtime."""

from types import SimpleNamespace

import numpy as np
import pytest
import small_models
import torch
from gpu_stand_in import as_on_a_gpu, capture_faults, stray_tensors, uint8_readers
from helpers import on_the_cpu

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.proposals.hub import HubProposals
from planet_tracker_ros.runtime.export import exported
from planet_tracker_ros.runtime.monocular import MonocularDepth
from planet_tracker_ros.runtime.pictures import dead_leaves
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.probes import depth_probe, detector_probe

SIZES = {"rf_detr": (112, 112), "depth_anything": (112, 84), "glpn": (640, 480)}


@pytest.fixture(scope="module", params=small_models.DETECTORS + small_models.DEPTH_MODELS)
def family(request, tmp_path_factory):
    """`run` takes a runtime, and `expected` comes from transformers' own pipeline."""
    name, folder = request.param.__name__, tmp_path_factory.mktemp("model")
    model, processor = small_models.save(request.param, folder)
    image = dead_leaves(1, *SIZES.get(name, (128, 96)))
    with torch.no_grad():
        theirs = model(**processor(image, do_resize=False, return_tensors="pt"))
    settings = Settings(detector=str(folder), depth_model=str(folder), depth_model_fov=90)

    if request.param in small_models.DEPTH_MODELS:

        def measure(runtime):
            depth = MonocularDepth(settings, runtime)
            return depth(image, Camera((0.5 * 3 / 4, 0.5))), depth.model

        expected = theirs.predicted_depth[0].numpy()
        return SimpleNamespace(run=measure, expected=expected, probe=depth_probe(settings))

    def detect(runtime):
        detector = HubProposals(settings, runtime)
        return np.hstack(detector.detect(image, detector.size_for((640, 480)))), detector.model

    logits = theirs.logits[0]
    scores = logits.softmax(-1)[:, :-1] if name == "detr" else logits.sigmoid()
    expected = np.hstack([theirs.pred_boxes[0], scores])
    return SimpleNamespace(run=detect, expected=expected, probe=detector_probe(settings))


def agreeing(family, runtime, tolerance):
    ours, model = family.run(runtime)
    assert family.probe.difference(ours, family.expected) < tolerance
    return model


@pytest.mark.parametrize(
    ("runtime", "precision", "tolerance"),
    [
        ("torch", "fp32", 1e-4),
        ("onnxruntime", "fp32", 1e-4),
        ("openvino", "fp32", 1e-4),
        ("openvino", "auto", 0.03),
    ],
)
def test_it_agrees_with_its_own_pipeline_on_a_cpu(family, runtime, precision, tolerance):
    agreeing(family, on_the_cpu(runtime, precision), tolerance)


def in_fp16(name):
    """A stand-in for that GPU runtime, and the graphs that it is given."""
    runtime, graphs = as_on_a_gpu(name, halves=True), []
    runtime.load = lambda graph, load=runtime.load: graphs.append(graph) or load(graph)
    return runtime, graphs


def test_its_fp16_graph_for_pytorch_agrees_and_can_be_captured(family):
    runtime, graphs = in_fp16("torch")
    [program] = agreeing(family, runtime, 0.01).programs.values()
    assert not capture_faults(program.replay)
    assert not stray_tensors(graphs[0].build())


def test_its_fp16_graph_for_onnx_runtime_agrees_and_casts_the_image_first(family):
    runtime, graphs = in_fp16("onnxruntime")
    agreeing(family, runtime, 0.01)
    with exported(*graphs) as path:
        assert uint8_readers(path) == {"Cast"}


def test_the_check_at_the_start_tells_a_wrong_answer_from_the_right_one(family):
    probe = family.probe
    right = probe.run(on_the_cpu("torch"))
    assert probe.difference(right * 1.001, right) < probe.tolerance
    assert probe.difference(right * 0.8, right) > probe.tolerance
