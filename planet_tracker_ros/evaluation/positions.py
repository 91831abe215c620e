"""Errors of position and velocity, for each visible track that matches a counted box."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import chi2

from planet_tracker_ros.geometry.boxes import from_mot, pairwise_iou
from planet_tracker_ros.text_files import read_table

BOX = ("frame", "id", "left", "top", "width", "height")
PLACE = ("stamp", "x", "y", "z", "vx", "vy", "xx", "xy", "yy")
STILL = 0.02  # metres per second


class Matches(NamedTuple):
    errors: np.ndarray  # [N, 3]
    covariances: np.ndarray  # [N, 2, 2], horizontal, as are the velocities
    velocities: np.ndarray
    true_velocities: np.ndarray  # NaN where a neighbouring frame has no centre


def position_scores(matches: Matches) -> dict[str, float]:
    """Horizontal metres and metres per second, and the percentage inside the 95% ellipse."""
    errors = matches.errors[:, :2, None]
    if not len(errors):
        return {}
    metres = np.linalg.norm(errors, axis=1)
    surprises = (errors * np.linalg.solve(matches.covariances, errors)).sum(1)
    speed_errors = np.linalg.norm(matches.velocities - matches.true_velocities, axis=1)
    still = np.linalg.norm(matches.true_velocities, axis=1) < STILL
    scores = {
        "metres": np.median(metres),
        "metres_p95": np.percentile(metres, 95),
        "in_ellipse": 100 * np.mean(surprises < chi2.ppf(0.95, 2)),
    }
    for name, rows in (("velocity_error", np.isfinite(speed_errors)), ("still_speed", still)):
        if rows.any():
            scores[name] = np.median(speed_errors[rows])
    return {name: float(score) for name, score in scores.items()}


def match_centres(truth: Path, centres: Path, results: Path) -> Matches:
    """From a gt.txt, a centers.csv, and a folder that holds tracks.csv."""
    boxes = read_table(truth, (*BOX, "counted", "class"))
    boxes = boxes[boxes[:, 7] == 1]
    true_centres = {
        (r[0], r[1]): r[2:] for r in read_table(centres, ("frame", "id", "x", "y", "z"))
    }
    with (results / "tracks.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["state"] == "visible" and row["x"]]
    tracks = np.array([[row[name] for name in BOX + PLACE] for row in rows], float)
    tracks = tracks.reshape(-1, len(BOX + PLACE))
    stamps, unknown, found = dict(tracks[:, [0, 6]]), np.full(3, np.nan), []
    for frame in stamps:
        ours, theirs = tracks[tracks[:, 0] == frame], boxes[boxes[:, 0] == frame]
        overlap = pairwise_iou(*(from_mot(part[:, 2:6], (1, 1)) for part in (ours, theirs)))
        seconds = stamps.get(frame + 1, np.nan) - stamps.get(frame - 1, np.nan)
        for mine, true in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
            before, now, after = (
                true_centres.get((frame + step, theirs[true, 1]), unknown) for step in (-1, 0, 1)
            )
            if now is not unknown and overlap[mine, true] >= 0.5:
                found.append(
                    [*ours[mine, 7:10] - now, *ours[mine, 10:], *(after - before) / seconds]
                )
    table = np.reshape(found, (-1, 11))
    return Matches(table[:, :3], table[:, [[5, 6], [6, 7]]], table[:, 3:5], table[:, 8:10])
