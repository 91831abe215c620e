"""TrackEval's scores under MOT17's rules, and the position error."""

import csv
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA

from planet_tracker_ros.geometry.boxes import from_mot, pairwise_iou
from planet_tracker_ros.text_files import read_table

TRUTH = ("frame", "id", "left", "top", "width", "height", "counted", "class")
QUIET = {"PRINT_CONFIG": False}


def tracking_scores(truth: Path, results: Path, frames: int) -> dict[str, float]:
    """`truth` is a gt.txt, and `results` a folder that holds tracks.txt."""
    dataset = MotChallenge2DBox(
        {
            **QUIET,
            "BENCHMARK": "MOT17",
            "SKIP_SPLIT_FOL": True,
            "GT_FOLDER": str(truth.parent),
            "GT_LOC_FORMAT": "{gt_folder}/" + truth.name,
            "TRACKERS_FOLDER": str(results),
            "TRACKERS_TO_EVAL": [""],
            "TRACKER_SUB_FOLDER": "",
            "SEQ_INFO": {"tracks": frames},
        }
    )
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("", "tracks"), "pedestrian")
    hota = HOTA().eval_sequence(data)
    scores = {name: 100 * float(hota[name].mean()) for name in ("HOTA", "DetA", "AssA")}
    return {**scores, "switches": int(CLEAR(QUIET).eval_sequence(data)["IDSW"])}


def position_errors(truth: Path, centres: Path, results: Path) -> np.ndarray:
    """Horizontal metres to the true centre, for each visible track that matches a counted box."""
    boxes = read_table(truth, TRUTH)
    boxes = boxes[boxes[:, 7] == 1]
    true_centres = {(f, i): (x, y) for f, i, x, y in read_table(centres, ("frame", "id", "x", "y"))}
    with (results / "tracks.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["state"] == "visible" and row["x"]]
    tracks = np.array(
        [[row[name] for name in (*TRUTH[:6], "x", "y")] for row in rows], float
    ).reshape(-1, 8)
    errors = []
    for frame in np.unique(tracks[:, 0]):
        ours, theirs = tracks[tracks[:, 0] == frame], boxes[boxes[:, 0] == frame]
        overlap = pairwise_iou(*(from_mot(part[:, 2:6], (1, 1)) for part in (ours, theirs)))
        for mine, true in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
            centre = true_centres.get((frame, theirs[true, 1]))
            if centre and overlap[mine, true] >= 0.5:
                errors.append(np.linalg.norm(ours[mine, 6:] - centre))
    return np.array(errors)
