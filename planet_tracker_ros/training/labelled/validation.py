"""HOTA with detector=none, on footage that training has not seen."""

import logging
from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.tracked import PLACE, Tracked
from planet_tracker_ros.evaluation.truth import DISTRACTOR, Truth
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.labels.boxes import IGNORED
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker, load_tracker
from planet_tracker_ros.training.labelled.anchor_losses import LEAST_VISIBLE
from planet_tracker_ros.training.labelled.footage import Footage

logger = logging.getLogger(__name__)


def validate(checkpoint: Path, validation: list[Footage]) -> dict[str, float]:
    """Over all classes together. It is empty without footage, or without TrackEval."""
    try:
        from planet_tracker_ros.evaluation.scores import count, tracking_scores
    except TrackerError as error:
        logger.warning("no validation: %s", error)
        return {}
    tracker = load_tracker(Settings(model=str(checkpoint), detector="none", runtime="torch"))
    counts = [count(_truth(each), _tracked(tracker, each))[""] for each in validation]
    return tracking_scores(counts) if counts else {}


def _truth(footage: Footage) -> Truth:
    labels = footage.labels
    counted = (labels.classes != IGNORED) & (labels.visibility > LEAST_VISIBLE)
    rows = np.column_stack([labels.rows, np.ones(len(counted)), np.where(counted, 1, DISTRACTOR)])
    return Truth("mot17", rows, {}, []).within(range(footage.first, len(footage.images) + 1))


def _tracked(tracker: Tracker, footage: Footage) -> Tracked:
    tracker.reset()
    rows = []
    for number in range(footage.first, len(footage.images) + 1):
        result = tracker.update(Frame(footage.image(number), number / footage.rate, number))
        rows += [[number, t.id, *t.box + [1, 1, 0, 0]] for t in result.tracks if t.visible]
    nothing = np.full((len(rows), len(PLACE)), np.nan)
    return Tracked(
        np.reshape(rows, (-1, 6)), np.full(len(rows), "object"), nothing, nothing[:0], nothing[:0]
    )
