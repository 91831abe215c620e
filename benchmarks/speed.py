"""planet-tracker track beside Ultralytics, in alternating rounds, each with all cores."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from sequences import MOT16, PETS
from small_video import shrink

# Ours, the peer, its runtime, and how many frames it is timed on.
PAIRS = [
    ("defaults", "yolov8m", "torch", 25),
    ("defaults", "yolo26s", "onnx", 60),
    ("defaults", "yolo11n", "torch", 150),
    ("defaults", "yolo11n", "openvino", 300),
    ("site", "yolo11n", "openvino", 300),
]
SITE_START = 401  # the site model has trained on the frames before it


def output_of(command, folder):
    command = list(map(str, command))
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def ours(sequence, folder, settings):
    """Milliseconds a frame, and HOTA."""
    command = [sys.executable, "-m", "planet_tracker_ros", "track", "--out=out", "--overwrite"]
    command += [f"--set={each}" for each in settings] + [f"--fps={sequence.rate or 30}"]
    output_of([*command, folder / sequence.name / sequence.source], folder)
    summary = json.loads((folder / "out" / "summary.json").read_text())
    return 1e3 * summary["seconds"] / summary["frames"], sequence.score(folder, folder / "out")[
        "HOTA"
    ]


def peer(python, sequence, folder, name, runtime, frames):
    script, video = (
        Path(__file__).resolve().with_name("yolo.py"),
        folder / sequence.name / sequence.source,
    )
    return float(output_of([python, script, name, runtime, video, frames], folder).split()[-1])


def race(options, folder):
    settings = ["device=cpu", "classes=person", *options.set]
    if options.plain:
        os.environ.update(ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2")
        settings.append("precision=fp32")
    sides = {"defaults": (shrink(MOT16, options.data, folder), settings)}
    if options.site:
        own = ["detector=none", f"model={options.site.resolve()}"]
        sides["site"] = shrink(PETS, options.data, folder, SITE_START), settings + own
    # ONNX Runtime cannot be held to AVX2.
    pairs = [pair for pair in PAIRS if not (options.plain and pair[2] == "onnx")]
    rounds, scores = defaultdict(list), {}
    for _ in range(options.rounds):
        for side, (sequence, chosen) in sides.items():
            milliseconds, scores[side] = ours(sequence, folder, chosen)
            theirs = partial(peer, options.peer_python.absolute(), sequence, folder)
            for pair in (pair for pair in pairs if pair[0] == side):
                rounds[pair].append([milliseconds, theirs(*pair[1:])])
    for (side, name, runtime, _), times in rounds.items():
        (mine, other), ratios = np.median(times, 0), [b / a for a, b in times]
        print(
            f"{side}: {mine:.1f} ms at {scores[side]:.1f} HOTA; "
            f"{name} in {runtime}: {other:.1f} ms; "
            f"{np.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "peer_python", type=Path, help="has ultralytics, lap, openvino, onnx and onnxruntime"
    )
    parser.add_argument("--site", type=Path, help="a checkpoint from site_model.py")
    parser.add_argument("--plain", action="store_true", help="all in fp32 on AVX2")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    with tempfile.TemporaryDirectory() as scratch:
        race(parser.parse_args(), Path(scratch))
