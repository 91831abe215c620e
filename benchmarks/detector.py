"""MOT16-11 through the command with the real detector: defaults against every frame."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from sequences import MOT16


def run(data, *settings):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "planet_tracker_ros", "track", "--out", out]
        command += [data / MOT16.name / MOT16.source, *(f"--set={each}" for each in settings)]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status:
            sys.exit(1)
        summary = json.loads((Path(out) / "summary.json").read_text())
        hota = MOT16.score(data, Path(out))["HOTA"]
    rate = summary["frames"] / summary["seconds"]
    print(f"{' '.join(settings)}: HOTA {hota:.1f}, {rate:.1f} fps, {usage.ru_maxrss / 1e6:.2f} GB")
    return rate


if __name__ == "__main__":
    data, settings = Path(sys.argv[1]), ["classes=person", *sys.argv[2:]]
    ratio = run(data, *settings) / run(data, *settings, "detector_period=0")
    print(f"The defaults are {ratio:.1f} times as fast")
