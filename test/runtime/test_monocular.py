from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from helpers import write_detections

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.runtime.monocular import MonocularDepth
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker


def depth_anything(kind="metric", spread=0.2):
    backbone = transformers.Dinov2Config(
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=2,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=16,
        neck_hidden_sizes=[8] * 4,
        fusion_hidden_size=8,
        head_hidden_size=8,
        depth_estimation_type=kind,
        max_depth=20,
        initializer_range=spread,
    )
    processor = transformers.DPTImageProcessor(size={"height": 84, "width": 112})
    return transformers.DepthAnythingForDepthEstimation(config), processor


def glpn():
    config = transformers.GLPNConfig(
        hidden_sizes=[8] * 4,
        depths=[1] * 4,
        num_attention_heads=[1] * 4,
        decoder_hidden_size=8,
        initializer_range=0.2,
    )
    return transformers.GLPNForDepthEstimation(config), transformers.GLPNImageProcessor()


def saved(parts, folder):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize(
    ("make", "size", "runtime"),
    [(depth_anything, (112, 84), "openvino"), (glpn, (640, 480), "torch")],
)
def test_a_small_random_model_agrees_with_its_own_pipeline(make, size, runtime, tmp_path):
    torch.manual_seed(0)
    (model, processor), image = make(), patrol(size).frame(1).image
    with torch.no_grad():
        theirs = model.eval()(**processor(image, return_tensors="pt")).predicted_depth[0].numpy()
    ours = MonocularDepth(saved((model, processor), tmp_path), open_runtime(runtime, "cpu"))(image)
    assert np.abs(ours - theirs).mean() < 0.1 * theirs.std()


def test_a_relative_model_is_refused_by_name(tmp_path):
    folder = saved(depth_anything("relative"), tmp_path / "my-model")
    with pytest.raises(TrackerError, match="my-model: its depth is relative"):
        MonocularDepth(folder, open_runtime("torch", "cpu"))


def test_its_depth_places_the_tracks_in_place_of_the_sensors(tmp_path):
    scene = patrol()
    settings = Settings(
        geometry="monocular",
        depth_model=saved(depth_anything(spread=1e-6), tmp_path / "ten-metres"),
        detector=str(write_detections(scene, 1, tmp_path / "det.txt")),
        runtime="torch",
    )
    tracks = load_tracker(settings).update(replace(scene.frame(1), pose=None)).tracks
    assert [track.place.position[2] for track in tracks] == pytest.approx([10.5] * 3, abs=1.5)
