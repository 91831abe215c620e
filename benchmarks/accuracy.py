"""Scores the tracker on the public sequences, from their det.txt."""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sequences import GROUPS, MOT16

from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.replay.run import track_recording
from planet_tracker_ros.tracker import load_tracker
from planet_tracker_ros.tracker.assembly import SHIPPED_MODEL


def measure(sequence, data, changes, alter=lambda tracker: None):
    settings = sequence.settings(data).changed(changes)
    tracker = load_tracker(settings)
    alter(tracker)
    with tempfile.TemporaryDirectory() as out:
        summary = track_recording(sequence.open(data, settings), tracker, Path(out))
        return sequence.score(data, Path(out), summary["frames"])


def print_table(data, changes):
    for group, sequences in GROUPS.items():
        rows = [measure(sequence, data, changes) for sequence in sequences]
        for sequence, row in zip(sequences, rows, strict=True):
            print(
                f"{sequence.name:12}",
                *(f"{name} {value:.3g}" for name, value in row.items()),
                sep="  ",
            )
        mean, switches = np.mean([r["HOTA"] for r in rows]), sum(r["switches"] for r in rows)
        print(f"{group}: mean HOTA {mean:.1f}, {switches} switches\n", flush=True)


def shuffled(model, target):
    """The same numbers, in a random order within each tensor."""
    rng = np.random.default_rng(0)
    tensors = {
        name: rng.permutation(t.ravel()).reshape(t.shape) for name, t in load_file(model).items()
    }
    with safe_open(model, "numpy") as file:
        save_file(tensors, target, file.metadata())
    return str(target)


def blank_between_detector_runs(tracker):
    update = tracker.update

    def blanked(frame):
        since = frame.time - tracker.state.detected_at
        due = since >= tracker.detector_period - 1e-4
        return update(frame if due else replace(frame, image=np.zeros_like(frame.image)))

    tracker.update = blanked


def print_ablations(data, changes):
    print("With the checkpoint's tensors shuffled:")
    with tempfile.TemporaryDirectory() as folder:
        model = changes.get("model") or shipped_file(SHIPPED_MODEL)
        print_table(data, {**changes, "model": shuffled(model, Path(folder) / "shuffled")})
    sparse = {**changes, "detector_period": 0.25}
    plain, blank = (
        measure(MOT16, data, sparse),
        measure(MOT16, data, sparse, blank_between_detector_runs),
    )
    print(f"MOT16-11 at detector_period=0.25: HOTA {plain['HOTA']:.1f}")
    print(f"  with the images in between blanked: HOTA {blank['HOTA']:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--ablations", action="store_true", help="show that the network tracks")
    options = parser.parse_args()
    run = print_ablations if options.ablations else print_table
    run(options.data, dict(assignment.split("=", 1) for assignment in options.set))
