"""Labels from the tracker itself, for footage that has none."""

from collections import Counter

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.labels.boxes import IGNORED, Labels

FEWEST_FRAMES = 4  # a shorter track may be false
LONGEST_GAP = 1.0  # seconds that a track is bridged over
RARE = 0.01  # share of the boxes
BRIDGED = 0.1  # the visibility of a box that the tracker did not see


def model_labels(tracked: Tracked, rate: float) -> Labels:
    """What is doubtful is ignored, so that it teaches neither object nor background."""
    if not len(tracked.rows):
        raise TrackerError("the tracker found nothing to learn from")
    tracks = [np.flatnonzero(tracked.rows[:, 1] == each) for each in np.unique(tracked.rows[:, 1])]
    names = [Counter(tracked.classes[mine]).most_common(1)[0][0] for mine in tracks]
    boxes = Counter[str]()
    for mine, name in zip(tracks, names, strict=True):
        boxes[name] += len(mine) * (len(mine) >= FEWEST_FRAMES)
    kept = sorted(name for name, count in boxes.items() if count > RARE * len(tracked.rows))
    parts = []
    for mine, name in zip(tracks, names, strict=True):
        rows, visibility = _bridged(tracked.rows[mine], LONGEST_GAP * rate)
        label = kept.index(name) if name in kept and len(mine) >= FEWEST_FRAMES else IGNORED
        parts.append((rows, np.full(len(rows), label), visibility))
    rows, classes, visibility = map(np.concatenate, zip(*parts, strict=True))
    return Labels(rows, classes, visibility, kept).take(np.argsort(rows[:, 0], kind="stable"))


def _bridged(rows: np.ndarray, longest: float) -> tuple[np.ndarray, np.ndarray]:
    seen = rows[:, 0]
    frames = np.arange(seen[0], seen[-1] + 1)
    gaps = seen[np.searchsorted(seen, frames)] - seen[np.searchsorted(seen, frames, "right") - 1]
    frames, gaps = frames[gaps <= longest], gaps[gaps <= longest]
    filled = np.column_stack([np.interp(frames, seen, column) for column in rows.T])
    return filled.round(2), np.where(gaps, BRIDGED, 1.0)
