"""The three stages on a small generated scene, and what becomes of their model."""

import json
import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec

import numpy as np
import pytest
import torch
from helpers import ROOT, table, write_images
from recordings import write_labels
from robot import seen
from safetensors.torch import load_file

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker
from planet_tracker_ros.training.state import load_state

BOARDS = [Board(4, 1.6, (0, -0.15)), Board(5, 0, (0.1, 0)), Board(3.5, -1.4, (0.2, 0))]
SCENE, FRAMES = ToyScene(BOARDS, lambda time: 0.1 * np.sin(time), (128, 96), 10), 60
RECIPE = """
stages: {detection: 8, tbsp: 1, tala: 1}
pretrained: true
architecture: {image_area: 12288}
image_size: [96, 96]
objects: 3
clip_length: 2
batch_size: 2
detection_batch_size: 2
learning_rate: 2e-3
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_images(SCENE, FRAMES, write_labels(folder / "yard", SCENE, FRAMES) / "img1")
    (folder / "tiny.yaml").write_text(RECIPE)
    return folder


def arguments(site, out, steps):
    named = ["--recipe", site / "tiny.yaml", "--out", site / out, "--steps", steps]
    return ["train", str(site / "yard"), "--fps=10", "--set=classes=board", *map(str, named)]


@pytest.fixture(scope="module")
def model(site):
    assert main(arguments(site, "trained", 250)) == 0
    return site / "trained" / "model.safetensors"


def test_the_three_stages_learn_to_track_without_a_detector(site, model):
    later = ToyScene(BOARDS, lambda time: -0.12 * np.sin(2 * time), SCENE.size, 10)
    write_images(later, 30, write_labels(site / "later", later, 30) / "img1")
    settings = [
        f"--set={each}"
        for each in (f"model={model}", "detector=none", "classes=board", "runtime=torch")
    ]
    assert (
        main(["eval", str(site / "later"), "--fps=10", "--out", str(site / "scores"), *settings])
        == 0
    )
    (line,) = json.loads((site / "scores" / "scores.json").read_text())["sequences"]
    assert line["scores"]["HOTA"] > 60 and line["scores"]["switches"] == 0
    progress, _ = load_state(model.with_name("state.safetensors"))
    assert progress.steps == {"detection": 200, "tbsp": 25, "tala": 25}
    assert progress.stages["tala"]["HOTA"] > 60

    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    curves = EventAccumulator(str(model.with_name("curves"))).Reload()
    losses = [event.value for event in curves.Scalars("detection/loss")]
    assert losses[-1] < 0.6 * losses[0] and len(curves.Scalars("validation/HOTA")) == 3


def test_a_killed_run_resumes_to_the_same_result(site, capsys):
    assert main(arguments(site, "whole", 50)) == 0
    state = site / "killed" / "state.safetensors"
    with subprocess.Popen(
        [sys.executable, "-m", "planet_tracker_ros", *arguments(site, "killed", 50)], cwd=ROOT
    ) as run:
        while run.poll() is None and not (state.exists() and load_state(state)[0].steps):
            time.sleep(0.02)
        run.send_signal(signal.SIGKILL)
    assert 0 < load_state(state)[0].steps["detection"] < 40
    assert main(arguments(site, "killed", 60)) == 1
    assert "holds a run with other steps" in capsys.readouterr().err
    assert main(arguments(site, "killed", 50)) == 0
    whole, resumed = (load_file(site / name / "state.safetensors") for name in ("whole", "killed"))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_two_processes_under_torchrun_keep_the_same_weights(site):
    (site / "worker.py").write_text(WORKER)
    launcher = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
    ]
    launcher += [
        f"--master-port={20_000 + os.getpid() % 10_000}",
        "--local-addr=127.0.0.1",
        str(site / "worker.py"),
    ]
    local = {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": str(ROOT)}
    subprocess.run(
        [*launcher, *arguments(site, "shared", 20)], env=os.environ | local, cwd=site, check=True
    )
    first, second = (load_file(site / f"rank{rank}.safetensors") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    assert first["anchors.guess.bias"][:4].abs().min() > 0
    assert list(load_state(site / "shared" / "state.safetensors")[0].stages) == [
        "detection",
        "tbsp",
        "tala",
    ]


WORKER = """
import os, sys
from safetensors.torch import save_file
from planet_tracker_ros.cli.main import main
from planet_tracker_ros.training.run import Run

def save(run, *rest, original=Run.save):
    original(run, *rest)
    weights = {name: part.detach().contiguous() for name, part in run.network.named_parameters()}
    save_file(weights, f"rank{os.environ['RANK']}.safetensors")

Run.save = save
sys.exit(main())
"""


@pytest.fixture(scope="module")
def exported(site, model):
    assert main(["export", str(model), "--out", str(site / "onnx"), "--set=max_tracks=6"]) == 0
    return site / "onnx"


def test_an_export_tracks_as_its_checkpoint_does_and_is_documented(model, exported):
    import onnx

    expected, found = (
        table([tracker.update(SCENE.frame(n)) for n in range(1, 9)])
        for tracker in (
            load_tracker(
                Settings(model=str(model), detector="none", runtime="torch", max_tracks=6)
            ),
            load_tracker(
                Settings(model=str(exported), detector="none", runtime="auto", precision="fp32")
            ),
        )
    )
    assert len(expected) > 20
    np.testing.assert_allclose(found, expected, atol=0.05)
    page = (ROOT / "docs" / "export.md").read_text()
    for graph in (onnx.load(path).graph for path in exported.glob("*.onnx")):
        for port in (*graph.input, *graph.output):
            assert all(axis.dim_value for axis in port.type.tensor_type.shape.dim)
            prefix, _, field = port.name.partition("_")
            assert f"`{port.name}`" in page or (f"`{prefix}_" in page and f"`{field}`" in page)
    with pytest.raises(TrackerError, match="exported with max_tracks=6"):
        load_tracker(Settings(model=str(exported), detector="none", max_tracks=7))


@pytest.mark.skipif(not find_spec("rclpy"), reason="it needs rclpy")
def test_the_node_runs_an_export_without_pytorch(exported, tmp_path, monkeypatch):
    from live import make, parameters, running

    for name in (
        "torch",
        "torchvision",
        "transformers",
        "onnxscript",
        "av",
        "zstandard",
        "rosbags",
    ):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('it is not installed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with running(parameters(model=exported, detector="none", runtime="auto")) as player:
        arrays = [player.send(seen(SCENE, number, make, detections=None)) for number in range(1, 4)]
    assert [(track.class_name, track.has_position) for track in arrays[-1].tracks] == [
        ("board", True)
    ] * 3


def test_the_shipped_weights_have_no_classes_to_find():
    with pytest.raises(TrackerError, match="needs a model with classes"):
        load_tracker(Settings(detector="none", runtime="torch"))
