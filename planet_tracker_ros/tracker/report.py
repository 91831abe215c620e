"""From the tracker's tables to the tracks that users get."""

import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import clip_to_image, to_extents
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.positions import LASTING_NOISE, Points, Positions
from planet_tracker_ros.tracker.query_memory import FREE
from planet_tracker_ros.tracker.step import Step
from planet_tracker_ros.tracker.tracks import Place, Track

CONFIRMING_HITS = 2


def describe_tracks(step: Step, frame: Frame, class_names: list[str]) -> list[Track]:
    """A track for each occupied slot, in order of identity."""
    identities, owners, view = step.identities, step.queries.owners, step.view
    expected = identities.bearings.boxes(view.camera)[owners]
    boxes = np.where(step.visible[:, None], clip_to_image(step.boxes), expected)
    boxes = to_extents(boxes) * np.tile(frame.size, 2)
    tracks = []
    for slot in np.flatnonzero(owners != FREE):
        row, visible = owners[slot], bool(step.visible[slot])
        if view.pose:
            place = _in_world(identities.positions, row, frame.world_from_odom)
        else:
            place = _in_camera(step.points.take(slice(slot, slot + 1))) if visible else None
        track = Track(
            id=int(identities.numbers[row]),
            class_name=class_names[identities.labels[row]],
            score=float(step.scores[slot]),
            visible=visible,
            confirmed=bool(identities.hits[row] >= CONFIRMING_HITS),
            box=boxes[slot],
            age=float(step.time - identities.born_at[row]),
            place=place,
        )
        tracks.append(track)
    return sorted(tracks, key=lambda track: track.id)


def _in_world(positions: Positions, row: int, world_from_odom: Pose) -> Place | None:
    if not positions.placed[row]:
        return None
    filters, turn = positions.filters, world_from_odom.rotation
    return Place(
        position=world_from_odom.apply(filters.values[row]),
        covariance=turn @ positions.covariance(row) @ turn.T,
        size=positions.sizes[row].copy(),
        velocity=turn @ filters.velocities[row],
        velocity_covariance=turn @ filters.covariance[row, 3:, 3:] @ turn.T,
    )


def _in_camera(point: Points) -> Place | None:
    if not point.deviations[0]:
        return None
    return Place(point.centres[0], (1 + LASTING_NOISE) * point.covariances()[0], point.sizes[0])
