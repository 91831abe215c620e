"""The one object that a robot follows."""

import math
from typing import Any

from planet_tracker_ros.class_names import class_key
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.outputs import Outputs


def choose_target(outputs: Outputs | None, identity: int, class_name: str) -> int:
    """That identity, or else the visible object of that class that is nearest to the camera."""
    tracks = outputs.result.tracks if outputs else []
    placed = (outputs.placed if identity else outputs.measured) if outputs else []
    wanted = {
        track.id
        for track in tracks
        if identity in (0, track.id) and class_key(class_name) in ("", class_key(track.class_name))
    }
    ranges = [
        (math.dist(place.position, outputs.camera.translation), track.id)
        for track, place in placed
        if outputs and track.id in wanted and (identity or track.confirmed)
    ]
    if not ranges:
        name = " ".join(map(str, filter(None, [class_name or "track", identity])))
        fault = "is not visible with a position" if wanted else "is not being tracked"
        listed = ", ".join(f"{track.class_name} {track.id}" for track in tracks) or "none"
        raise TrackerError(f"{name} {fault}; the tracks are: {listed}")
    return min(ranges)[1]


def target_message(outputs: Outputs, identity: int) -> Any:
    """Its centre, facing away from the camera. None unless it is seen in this image."""
    for track, place in outputs.measured:
        if track.id == identity:
            x, y, _ = place.position - outputs.camera.translation
            half = math.atan2(y, x) / 2 if outputs.up[2] else 0.0
            pose = outputs.pose(place.position, (0, 0, math.sin(half), math.cos(half)))
            return outputs.make("geometry_msgs/PoseStamped", header=outputs.header, pose=pose)
    return None
