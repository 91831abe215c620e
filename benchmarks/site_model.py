"""A site model from the first 400 frames of PETS09-S2L1 without labels, judged on the rest.

Training is skipped for what the folder holds already.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

from sequences import PETS

from planet_tracker_ros.training.state import load_state

SPLIT = "57.1"  # seconds, at 7 fps


def run(*arguments):
    command = [sys.executable, "-m", "planet_tracker_ros", *map(str, arguments)]
    subprocess.run(
        [*command, "--fps=7", "--set=classes=person"], check=True, stdout=subprocess.DEVNULL
    )


def judge(video, out, name, model=None):
    own = [f"--set=model={model}", "--set=detector=none"] if model else []
    run("eval", video, "--start", SPLIT, "--out", out / "scores" / name, *own)
    scores = json.loads((out / "scores" / name / "scores.json").read_text())["combined"][0][
        "scores"
    ]
    summary = json.loads(next((out / "scores" / name).rglob("summary.json")).read_text())
    rate = summary["frames"] / summary["seconds"]
    print(f"{name}: {scores['HOTA']:.1f} / {scores['switches']} at {rate:.1f} fps", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", default="14")
    options = parser.parse_args()
    video, out = options.data / PETS.name / PETS.source, options.out
    (out / "bare").mkdir(parents=True, exist_ok=True)
    bare = shutil.copyfile(video, out / "bare" / "pets.avi")  # away from its gt.txt
    if not (out / "site" / "tala.safetensors").exists():
        run("train", bare, "--end", SPLIT, "--out", out / "site", "--minutes", options.minutes)
    judge(video, out, "default")
    for stage in ("detection", "tbsp", "tala"):
        judge(video, out, stage, out / "site" / f"{stage}.safetensors")
    if not (out / "no-tbsp" / "tala.safetensors").exists():
        steps = load_state(out / "site" / "state.safetensors")[0].steps
        start = ["--weights", out / "site" / "detection.safetensors", "--stages", "tala"]
        run(
            "train",
            out / "site" / "data",
            "--out",
            out / "no-tbsp",
            *start,
            "--steps",
            steps["tbsp"] + steps["tala"],
        )
    judge(video, out, "no-tbsp", out / "no-tbsp" / "tala.safetensors")
