"""Checks each GPU runtime against the CPU over a clip, then times it. It needs no data or network.

The timed detector has DETR-R50's shape and random weights; the scene supplies the boxes.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.proposals.source import ProposalSource
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker

FRAMES = 90


class Both(ProposalSource):
    """Pays for the real detector, and answers with the scene's boxes."""

    def __init__(self, detector, scene):
        self.detector, self.scene, self.class_names = detector, scene, scene.class_names

    def propose(self, frame):
        self.detector.propose(frame)
        return self.scene.propose(frame)


def save_random_detector(folder):
    backbone = ResNetConfig(out_features=["stage4"])
    config = DetrConfig(backbone_config=backbone, num_labels=91)
    DetrForObjectDetection(config).save_pretrained(folder)
    (Path(folder) / "preprocessor_config.json").write_text(json.dumps({}))


def run(settings, scene, frames):
    tracker = load_tracker(settings)
    tracker.detector = Both(tracker.detector, scene)
    tracker.prepare(frames[0])
    rows, seconds = [], {True: [], False: []}
    for frame in frames:
        start = time.perf_counter()
        result = tracker.update(frame)
        seconds[result.detector_ran].append(time.perf_counter() - start)
        rows += [[frame.number, t.id, *t.box, *t.place.position] for t in result.tracks]
    return np.array(rows), [1e3 * np.median(seconds[ran]) for ran in (False, True)]


def main():
    if not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device")
    scene = patrol((1280, 720), 30)
    frames = [scene.frame(number) for number in range(1, FRAMES + 1)]
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, 720p with depth")
    agreed = True
    with tempfile.TemporaryDirectory() as folder:
        save_random_detector(folder)
        settings = Settings(detector=folder, detector_period=0.25)
        expected, _ = run(settings.changed({"runtime": "torch", "device": "cpu"}), scene, frames)
        for runtime in ("torch", "onnxruntime"):
            try:
                rows, timings = run(
                    settings.changed({"runtime": runtime, "device": "cuda"}), scene, frames
                )
            except TrackerError as error:
                print(f"{runtime}: not run: {error}")
                continue
            same = np.array_equal(rows[:, :2], expected[:, :2])
            errors = np.abs(rows - expected) if same else np.full_like(rows, np.inf)
            pixels, metres = errors[:, 2:6].max(), errors[:, 6:].max()
            agreed &= pixels < 2 and metres < 0.05
            print(f"{runtime}: same identities: {same}; within {pixels:.3f} px and {metres:.4f} m")
            print("  {:.1f} ms without the detector, {:.1f} ms with it".format(*timings))
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()
