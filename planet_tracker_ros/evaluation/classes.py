"""The labelled class that each tracked box is scored as."""

from collections import Counter, defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.evaluation.truth import UNNAMED, Truth, label_key
from planet_tracker_ros.geometry.boxes import from_mot, pairwise_iou

MIN_IOU = 0.5
# KITTI's kinds of object, under the class whose scoring they take part in.
KITTI_KINDS = {"car": "car", "van": "car", "pedestrian": "person", "person": "person"}


def classes_of(tracked: Tracked, truth: Truth) -> np.ndarray:
    """Its own. A track without one takes that of the labels that it covers most often.

    If it covers none it takes the commonest, so that a false track counts once.
    """
    classes = np.array([label_key(name) for name in tracked.classes], object)
    unnamed = _is_unnamed(classes, truth)
    if truth.rules == "kitti":
        labels = [KITTI_KINDS.get(row[2].lower(), "") for row in truth.kitti_rows]
    else:
        labels = [truth.names[int(n) - 1] if on else "" for on, n in truth.rows[:, 6:8]]
    names = np.array(labels, object)
    if unnamed.any() and any(labels):
        rows = tracked.rows[unnamed]
        votes = _votes(rows, truth.rows[names != ""], names[names != ""])
        everywhere = Counter(filter(None, labels))
        chosen = {each: (votes[each] or everywhere).most_common(1)[0][0] for each in {*rows[:, 1]}}
        classes[unnamed] = [chosen[identity] for identity in rows[:, 1]]
    return classes


def unscored_classes(tracked: Tracked, truth: Truth) -> list[str]:
    """Those of the tracks that no label that counts has."""
    classes = np.array([label_key(name) for name in set(tracked.classes)], object)
    return sorted(set(classes[~_is_unnamed(classes, truth)]) - set(truth.counted_names))


def _is_unnamed(classes: np.ndarray, truth: Truth) -> np.ndarray:
    """Names say nothing if the labels share none of them, as with "worker" and "person"."""
    if truth.names and set(truth.names).isdisjoint(classes):
        return np.ones(len(classes), bool)
    return classes == UNNAMED


def _votes(rows: np.ndarray, true_rows: np.ndarray, names: np.ndarray) -> dict[float, Counter[str]]:
    """For each track, how many boxes of each class it matches."""
    votes: dict[float, Counter[str]] = defaultdict(Counter)
    for frame in np.intersect1d(rows[:, 0], true_rows[:, 0]):
        ours, here = rows[rows[:, 0] == frame], true_rows[:, 0] == frame
        overlap = pairwise_iou(
            *(from_mot(part[:, 2:6], (1, 1)) for part in (ours, true_rows[here]))
        )
        for mine, true in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
            if overlap[mine, true] >= MIN_IOU:
                votes[ours[mine, 1]][names[here][true]] += 1
    return votes
