"""From the tracker's tables to the tracks that users get."""

import numpy as np
from scipy.special import expit

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import clip_to_image, to_extents
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.positions import LASTING_NOISE, Points, Positions
from planet_tracker_ros.geometry.upright import ROTATIONS, turned_boxes
from planet_tracker_ros.tracker.query_memory import FREE
from planet_tracker_ros.tracker.step import Step
from planet_tracker_ros.tracker.tracks import Place, Track

CONFIRMING_HITS = 2


def describe_tracks(step: Step, frame: Frame, class_names: list[str]) -> list[Track]:
    """A track for each occupied slot, in order of identity."""
    identities, owners = step.identities, step.queries.owners
    slots = np.flatnonzero(owners != FREE)
    slots = slots[np.argsort(identities.numbers[owners[slots]])]
    rows, visible = owners[slots], step.visible[slots]
    boxes = np.where(visible[:, None], clip_to_image(step.boxes[slots]), step.expected[rows])
    boxes = turned_boxes(boxes, -step.view.turns)
    if step.view.pose:
        in_range = identities.positions.ranges(step.view.pose)[rows] <= step.settings.max_range
        places = _in_world(identities.positions, rows, in_range, frame.world_from_odom)
    else:
        places = _in_camera(step.points.take(slots), visible, step.view.turns)
    columns = (
        identities.numbers[rows].tolist(),
        [class_names[label] for label in identities.labels[rows]],
        expit(identities.mean_logits[rows]).tolist(),
        visible.tolist(),
        (identities.hits[rows] >= CONFIRMING_HITS).tolist(),
        to_extents(boxes) * np.tile(frame.size, 2),
        (step.time - identities.born_at[rows]).tolist(),
        places,
    )
    return [Track(*values) for values in zip(*columns, strict=True)]


def _in_world(
    positions: Positions, rows: np.ndarray, known: np.ndarray, world_from_odom: Pose
) -> list[Place | None]:
    filters, turn = positions.filters, world_from_odom.rotation
    return _places(
        known,
        world_from_odom.apply(filters.values[rows]),
        turn @ positions.covariances(rows) @ turn.T,
        positions.sizes[rows],
        filters.velocities[rows] @ turn.T,
        turn @ filters.covariance[rows, 3:, 3:] @ turn.T,
    )


def _in_camera(points: Points, visible: np.ndarray, turns: int) -> list[Place | None]:
    points = points._replace(centres=ROTATIONS[turns].inverse().apply(points.centres))
    covariances = (1 + LASTING_NOISE) * points.covariances()
    return _places(visible & (points.deviations > 0), points.centres, covariances, points.sizes)


def _places(known: np.ndarray, *columns: np.ndarray) -> list[Place | None]:
    return [
        Place(*values) if placed else None for placed, *values in zip(known, *columns, strict=True)
    ]
