"""How many of the counted boxes planet-tracker lift marks valid, and how far off those are."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sequences import HALL, KITTI

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.truth import read_truth


def lifting_errors(sequence, out, *options):
    """In 3D, for each counted box; NaN where its centre is invalid."""
    assert main(["lift", str(sequence), "--out", str(out), *map(str, options)]) == 0
    truth, lifted = (read_truth(folder / "gt" / "gt.txt") for folder in (sequence, out))
    keys = (key for key in map(tuple, truth.counted[:, :2]) if key in truth.centres)
    return np.array(
        [np.linalg.norm(lifted.centres.get(key, np.nan) - truth.centres[key]) for key in keys]
    )


if __name__ == "__main__":
    for sequence in (HALL, KITTI):
        with tempfile.TemporaryDirectory() as out:
            errors = lifting_errors(Path(sys.argv[1]) / sequence.name, Path(out))
        median, p95 = np.nanpercentile(errors, [50, 95])
        valid = np.isfinite(errors).mean()
        print(f"{sequence.name}: {valid:.0%} valid, median {median:.2f} m, 95% within {p95:.2f} m")
