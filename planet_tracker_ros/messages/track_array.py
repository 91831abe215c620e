"""A TrackArray back to plain data."""

from typing import Any

import numpy as np

from planet_tracker_ros.messages.outputs import VISIBLE
from planet_tracker_ros.tracker.tracks import Place, Result, Track


def result_from(message: Any, world_frame: str) -> Result:
    """A message does not say whether the detector ran."""
    in_world = message.header.frame_id == world_frame
    tracks = [_track(track, in_world) for track in message.tracks]
    return Result(tracks, in_world, detector_ran=False, overflow=message.overflow)


def _track(track: Any, in_world: bool) -> Track:
    centre, size = track.box.center.position, np.array([track.box.size_x, track.box.size_y])
    place = Place(
        position=_vector(track.position),
        covariance=np.reshape(track.position_covariance, (3, 3)),
        size=_vector(track.size)[[0, 2 if in_world else 1]],
        velocity=_vector(track.velocity) if track.has_velocity else None,
        velocity_covariance=np.reshape(track.velocity_covariance, (3, 3))
        if track.has_velocity
        else None,
    )
    return Track(
        id=track.id,
        class_name=track.class_name,
        score=track.score,
        visible=track.state == VISIBLE,
        confirmed=track.confirmed,
        box=np.append([centre.x, centre.y] - size / 2, size),
        age=track.age,
        place=place if track.has_position else None,
    )


def _vector(message: Any) -> np.ndarray:
    return np.array([message.x, message.y, message.z])
