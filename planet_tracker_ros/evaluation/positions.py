"""Errors of position and velocity, for each visible track that matches a counted box."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.evaluation.truth import Truth
from planet_tracker_ros.geometry.boxes import from_mot, pairwise_iou

SHAPES = ((-1, 3), (-1, 2, 2), (-1, 2), (-1, 2))  # of Matches
ELLIPSE = -2 * np.log(0.05)  # squared deviations that hold 95% in two dimensions
STILL = 0.02  # metres per second


class Matches(NamedTuple):
    errors: np.ndarray  # [N, 3]
    covariances: np.ndarray  # [N, 2, 2], horizontal, as are the velocities
    velocities: np.ndarray
    true_velocities: np.ndarray  # NaN where a neighbouring frame has no centre


def position_scores(parts: Sequence[Matches]) -> dict[str, float]:
    """Horizontal metres and metres per second, and the percentage inside the 95% ellipse."""
    matches = Matches(*map(np.concatenate, zip(*parts, strict=True)))
    errors = matches.errors[:, :2, None]
    if not len(errors):
        return {}
    metres = np.linalg.norm(errors, axis=1)
    surprises = (errors * (np.linalg.pinv(np.nan_to_num(matches.covariances)) @ errors)).sum(1)
    speed_errors = np.linalg.norm(matches.velocities - matches.true_velocities, axis=1)
    still = np.linalg.norm(matches.true_velocities, axis=1) < STILL
    scores = {
        "metres": np.median(metres),
        "metres_p95": np.percentile(metres, 95),
        "in_ellipse": 100 * np.mean(surprises < ELLIPSE),
    }
    for name, rows in (("velocity_error", np.isfinite(speed_errors)), ("still_speed", still)):
        if rows.any():
            scores[name] = np.median(speed_errors[rows])
    return {name: float(score) for name, score in scores.items()}


def match_centres(truth: Truth, tracked: Tracked) -> Matches:
    placed = np.isfinite(tracked.places[:, 0])
    rows, places, counted = tracked.rows[placed], tracked.places[placed], truth.counted
    stamps, unknown = dict(tracked.frames[:, :2].tolist()), np.full(3, np.nan)
    found: list[tuple[np.ndarray, ...]] = []
    for frame in np.unique(rows[:, 0]).astype(int).tolist() if truth.centres else ():
        here, theirs = rows[:, 0] == frame, counted[counted[:, 0] == frame]
        overlap = pairwise_iou(*(from_mot(part[:, 2:6], (1, 1)) for part in (rows[here], theirs)))
        seconds = (stamps.get(frame + 1, np.nan) - stamps.get(frame - 1, np.nan)) or np.nan
        for mine, true in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
            before, now, after = (
                truth.centres.get((frame + step, theirs[true, 1]), unknown) for step in (-1, 0, 1)
            )
            if now is not unknown and overlap[mine, true] >= 0.5:
                position, velocity, spread = np.split(places[here][mine], [3, 5])
                found.append(
                    (
                        position - now,
                        spread[[[0, 1], [1, 2]]],
                        velocity,
                        (after - before)[:2] / seconds,
                    )
                )
    return Matches(
        *(np.reshape([row[i] for row in found], shape) for i, shape in enumerate(SHAPES))
    )
