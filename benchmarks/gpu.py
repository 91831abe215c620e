"""Checks each GPU runtime against the CPU over a clip, then times it. It needs no data or network.

A small model of each of the hub's families is checked too. The timed detector has DETR-R50's shape
and random weights; the scene supplies the boxes.
"""

import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import small_models
import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_crowd import Crowd, Prompted
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.runtime.choice import GPU_ORDER, open_runtime
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker, load_tracker
from planet_tracker_ros.tracker.assembly import checkpoint_of
from planet_tracker_ros.tracker.probes import depth_probe, detector_probe

SIZE, COMPARED, TIMED, OBJECTS = (1280, 720), 90, 800, 10


def save_random_detector(folder):
    config = DetrConfig(backbone_config=ResNetConfig(out_features=["stage4"]), num_labels=91)
    DetrForObjectDetection(config).save_pretrained(folder)
    (Path(folder) / "preprocessor_config.json").write_text("{}")


def tracks_of(engine, scene, frames):
    tracker = Tracker(Settings(detector_period=0.25), engine, scene)
    found = ((frame, track) for frame in frames for track in tracker.update(frame).tracks)
    return np.array([[f.number, t.id, *t.box, *t.place.position] for f, t in found])


def compare(rows, expected):
    same = np.array_equal(rows[:, :2], expected[:, :2])
    errors = np.abs(rows - expected) if same else np.full_like(rows, np.inf)
    pixels, metres = errors[:, 2:6].max(), errors[:, 6:].max()
    print(f"  the CPU's identities: {same}; within {pixels:.3f} px and {metres:.4f} m")
    return pixels < 2 and metres < 0.05


def timings(engine, detector, crowd):
    """The median milliseconds without and with the detector, and the frames a second."""
    tracker, seconds = Tracker(Settings(detector_period=0.25), engine, detector), {0: [], 1: []}
    tracker.prepare(crowd.pictures[0])
    for frame in crowd.clip(TIMED):
        started = time.perf_counter()
        ran = tracker.update(frame).detector_ran
        seconds[ran].append(time.perf_counter() - started)
    return *(1e3 * np.median(seconds[ran]) for ran in (0, 1)), TIMED / sum(seconds[0] + seconds[1])


def variable_queries(crowd):
    """Frames a second with one query for each object, which no CUDA graph can replay."""

    def only_active(records, _):
        return [np.argsort(~r.active, kind="stable")[: max(1, r.active.sum())] for r in records]

    runtime = open_runtime("torch", "cuda", "fp32")
    runtime.replays = False
    with patch("planet_tracker_ros.runtime.rows.choose", only_active):
        return timings(Engine(checkpoint_of(Settings()), runtime), crowd, crowd)[2]


def families_agree(runtime):
    agreed = True
    for family in small_models.DETECTORS + small_models.DEPTH_MODELS:
        with tempfile.TemporaryDirectory() as folder:
            small_models.save(family, folder)
            make = detector_probe if family in small_models.DETECTORS else depth_probe
            probe = make(Settings(detector=folder, depth_model=folder))
            try:
                outputs = probe.run(runtime), probe.run(open_runtime("torch", "cpu"))
            except TrackerError as error:
                print(f"  {family.__name__}: {error}")
                agreed = False
                continue
        difference = probe.difference(*outputs)
        print(f"  {family.__name__}: within {difference:.4f} of the CPU")
        agreed &= difference <= probe.tolerance
    return agreed


def main(folder):
    scene, crowd = patrol(SIZE, 30), Crowd(OBJECTS, SIZE)
    frames = [scene.frame(number) for number in range(1, COMPARED + 1)]
    reference = Engine(checkpoint_of(Settings()), open_runtime("torch", "cpu"))
    expected, agreed = tracks_of(reference, scene, frames), []
    save_random_detector(folder)
    for name in reversed(GPU_ORDER):
        try:
            loaded = load_tracker(Settings(detector=folder, runtime=name, device="cuda"))
        except TrackerError as error:
            print(f"{name}: not run: {error}")
            continue
        print(loaded.engine.runtime)
        agreed.append(compare(tracks_of(loaded.engine, scene, frames), expected))
        report = (
            "  {:.2f} ms without the detector, {:.2f} ms with it, {:.0f} fps at a period of 0.25"
        )
        print(report.format(*timings(loaded.engine, Prompted(loaded.detector, crowd), crowd)))
        ratio = timings(loaded.engine, crowd, crowd)[2] / variable_queries(crowd)
        print(f"  the tracker alone: {ratio:.2f}x a variable number of queries in eager PyTorch")
        agreed.append(families_agree(loaded.engine.runtime))
    return bool(agreed) and all(agreed)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, 720p with depth")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(scratch) else 1)
