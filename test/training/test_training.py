from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import MODEL

from planet_tracker_ros.network.checkpoint import load_checkpoint, save_checkpoint
from planet_tracker_ros.network.id_decoder import IdentityDecoder
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.training.centre_stage import CentreObjective, gather
from planet_tracker_ros.training.clip_objective import ClipObjective
from planet_tracker_ros.training.clips import make_clip
from planet_tracker_ros.training.identity_objective import IdentityObjective
from planet_tracker_ros.training.lessons import collate
from planet_tracker_ros.training.optimizer import Optimizer
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.rehearsal import Rehearsal
from planet_tracker_ros.training.scenes.footage import Material
from planet_tracker_ros.training.team import Team

SMALL = Recipe(image_size=(192, 128), clip_length=3)


@pytest.fixture(scope="module")
def material(data):
    return Material.read([data / "coco-stills", data / "trajectories" / "dancetrack"])


def losses(objective, batch, steps):
    optimizer = Optimizer(objective, 2e-3, Team())
    return [optimizer.step(batch, 1)["loss"].item() for _ in range(steps)]


def test_generated_clips_are_finite_and_of_one_shape(material):
    clips = [make_clip(material, SMALL, np.random.default_rng(seed)) for seed in range(40)]
    assert len({tuple(part.shape for part in clip) for clip in clips}) == 1
    assert all(part.isfinite().all() for clip in clips for part in clip)
    assert {bool(clip.point_maps.any()) for clip in clips} == {False, True}


def test_the_network_learns_a_clip(material):
    torch.manual_seed(0)
    batch = torch.utils.data.default_collate([make_clip(material, SMALL, np.random.default_rng(1))])
    history = losses(ClipObjective(TrackerNetwork(SMALL.architecture), None), batch, 25)
    assert history[-1] < 0.6 * history[0]


def test_the_id_decoder_learns_a_rehearsal(material):
    torch.manual_seed(0)
    rehearsal = Rehearsal(
        MODEL, open_runtime("torch", "cpu"), SMALL, load_checkpoint(MODEL).identify
    )
    rehearsal.play(material, np.random.default_rng(1))
    history = losses(
        IdentityObjective(IdentityDecoder(SMALL.architecture)), collate(rehearsal.lessons[:32]), 60
    )
    assert history[-1] < 0.3 * history[0]


def test_localization_learns_stored_queries(material):
    torch.manual_seed(0)
    network = TrackerNetwork(SMALL.architecture).eval()
    examples = gather(network, material, SMALL, seconds=0)
    history = losses(CentreObjective(network.localization), examples, 80)
    assert history[-1] < history[0] - 1


@pytest.mark.parametrize("changes", [{"lifting": False}, {"anchored": False}])
def test_an_ablated_network_trains_and_reopens(material, changes, tmp_path):
    network = TrackerNetwork(replace(SMALL.architecture, **changes))
    clip = make_clip(material, replace(SMALL, spatial=True), np.random.default_rng(1))
    batch = torch.utils.data.default_collate([clip])
    assert np.isfinite(losses(ClipObjective(network, None), batch, 2)).all()
    save_checkpoint(network, tmp_path / "model")
    assert load_checkpoint(tmp_path / "model").architecture == network.architecture
