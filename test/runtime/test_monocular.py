from dataclasses import replace

import numpy as np
import pytest
import small_models
from helpers import on_the_cpu, write_detections

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.resizing import covering_size
from planet_tracker_ros.runtime.monocular import MonocularDepth
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker


def flat_model(folder, **options):
    """It sees everything at half of its max_depth."""
    small_models.save(small_models.depth_anything, folder, gain=1e-6, **options)
    return str(folder)


@pytest.mark.parametrize(
    ("size", "fed"),
    [((640, 480), (686, 518)), ((1280, 720), (924, 518)), ((480, 640), (518, 686))],
)
def test_the_shorter_side_gets_depth_anythings_reference_size(size, fed):
    assert covering_size(size, (518, 518), 14) == fed


@pytest.mark.parametrize(
    ("max_depth", "pixels", "settings", "metres"),
    [
        (20, 886.81 * 480 / 768, {}, 10),  # Hypersim's lens
        (20, 886.81 * 480 / 768 / 2, {}, 5),
        (80, 725 * 480 / 375, {}, 40),  # Virtual KITTI's
        (30, 300, {}, 15),  # an unknown one
        (20, 480, {"depth_model_fov": 90}, 20),
    ],
)
def test_depth_is_scaled_from_the_training_lens_to_the_cameras(
    max_depth, pixels, settings, metres, tmp_path
):
    settings = Settings(depth_model=flat_model(tmp_path, max_depth=max_depth), **settings)
    camera = Camera((pixels / 640, pixels / 480))
    depth = MonocularDepth(settings, on_the_cpu("torch"))(patrol().frame(1).image, camera)
    np.testing.assert_allclose(depth, metres, rtol=0.01)


def test_a_relative_model_is_refused_by_name(tmp_path):
    settings = Settings(depth_model=flat_model(tmp_path / "my-model", kind="relative"))
    with pytest.raises(TrackerError, match="my-model: its depth is relative"):
        MonocularDepth(settings, on_the_cpu("torch"))


def test_its_depth_places_the_tracks_in_place_of_the_sensors(tmp_path):
    scene = patrol()
    settings = Settings(
        geometry="monocular",
        depth_model=flat_model(tmp_path / "ten-metres"),
        detector=str(write_detections(scene, 1, tmp_path / "det.txt")),
        runtime="torch",
    )
    tracks = load_tracker(settings).update(replace(scene.frame(1), pose=None)).tracks
    assert [track.place.position[2] for track in tracks] == pytest.approx([9.7] * 3, abs=1.2)
