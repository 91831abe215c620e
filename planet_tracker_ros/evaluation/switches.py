"""Where the identity switches are. TrackEval only counts them, so this matches as CLEAR does."""

from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

LEAST_IOU, CONTINUITY = 0.5 - np.finfo(float).eps, 1000


class Switch(NamedTuple):
    """Two rows of tracks.txt on one true object: its last under the old identity, and the next."""

    before: np.ndarray
    after: np.ndarray


def find_switches(data: dict[str, Any], rows: np.ndarray) -> list[Switch]:
    """From TrackEval's preprocessed data, whose confidences are indices into `rows`."""
    latest: dict[int, np.ndarray] = {}
    previous, switches = dict[int, float](), []
    parts = (data[name] for name in ("gt_ids", "tracker_confidences", "similarity_scores"))
    for objects, indices, overlaps in zip(*parts, strict=True):
        if not overlaps.size:
            continue
        boxes = rows[indices.astype(int)]
        continued = np.array([previous.get(each, -1) for each in objects])[:, None] == boxes[:, 1]
        worth = np.where(overlaps < LEAST_IOU, 0, CONTINUITY * continued + overlaps)
        pairs = zip(*linear_sum_assignment(-worth), strict=True)
        matched = {objects[true]: boxes[ours] for true, ours in pairs if worth[true, ours]}
        switches += [
            Switch(latest[o], box)
            for o, box in matched.items()
            if o in latest and latest[o][1] != box[1]
        ]
        latest |= matched
        previous = {each: box[1] for each, box in matched.items()}
    return switches
