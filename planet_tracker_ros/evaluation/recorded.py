"""The tracks in a bag that was recorded from a live node."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.bags.storage import Storage, decode
from planet_tracker_ros.bags.topics import BOXES_TYPE, choose
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.tracked import NOWHERE, PLACE, Tracked
from planet_tracker_ros.messages.outputs import VISIBLE
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.replay.recording import Faults

TRACKS_TYPE = "planet_tracker_msgs/msg/TrackArray"
SAME_STAMP, LONGEST_LATENCY = 1e-3, 60.0  # seconds
logger = logging.getLogger(__name__)


def read_recorded(path: Path, topic: str, stamps: dict[int, float], world_frame: str) -> Tracked:
    """`stamps` are those of the sequence's images. One that the node dropped has no tracks."""
    bag = Storage(path, Faults())
    ours, others = bag.topics(TRACKS_TYPE), bag.topics(BOXES_TYPE)
    if not (topic := choose("tracks", topic, ours + others if topic else ours or others)):
        raise TrackerError(f"{path} has no TrackArray or Detection2DArray topic")
    numbers, times = np.array(list(stamps)), np.array(list(stamps.values()))
    answers, latency, identities = {}, [], dict[Any, int]()
    for entry in bag.entries([topic]):
        message = decode(entry)
        gaps = np.abs(times - seconds_of(message))
        if gaps.min(initial=np.inf) < SAME_STAMP:
            number = numbers[gaps.argmin()]
            answers[number] = list(_boxes(message, world_frame, identities))
            if (
                0
                < (seconds := entry.time * 1e-9 - seconds_of(message)) - SAME_STAMP
                < LONGEST_LATENCY
            ):
                latency.append([number, 1e3 * seconds])
    if not answers:
        raise TrackerError(f"no message on {topic} in {path} has the stamp of one of the images")
    if len(answers) < len(stamps):
        logger.warning("%s answers %d of the %d images", path, len(answers), len(stamps))
    found = [(number, *box) for number in sorted(answers) for box in answers[number]]
    return Tracked(
        np.reshape([[number, *row] for number, row, _, _ in found], (-1, 6)),
        np.array([name for _, _, name, _ in found], object),
        np.reshape([place for *_, place in found], (-1, len(PLACE))),
        np.column_stack([numbers, times, np.full((len(times), 2), np.nan)]),
        np.reshape(latency, (-1, 2)),
    )


def _boxes(
    message: Any, world_frame: str, identities: dict[Any, int]
) -> Iterator[tuple[list[float], str, list[float]]]:
    """Each visible track's identity and box, its class, and its place."""
    for track in (t for t in getattr(message, "tracks", ()) if t.state == VISIBLE):
        at, speed, place = track.position, track.velocity, NOWHERE
        if track.has_position and message.header.frame_id == world_frame:
            place = [at.x, at.y, at.z, speed.x, speed.y, *track.position_covariance[[0, 1, 4]]]
        yield [track.id, *_extents(track.box)], track.class_name, place
    for detection in getattr(message, "detections", ()):
        if not detection.id:
            raise TrackerError("the recorded detections have no ids, so they are not tracks")
        name = detection.results[0].hypothesis.class_id if detection.results else "object"
        identity = identities.setdefault(detection.id, len(identities) + 1)
        yield [identity, *_extents(detection.bbox)], name, NOWHERE


def _extents(box: Any) -> list[float]:
    """As tracks.txt has them."""
    at = box.center.position
    extents = [at.x - box.size_x / 2 + 1, at.y - box.size_y / 2 + 1, box.size_x, box.size_y]
    return [round(value, 2) for value in extents]
