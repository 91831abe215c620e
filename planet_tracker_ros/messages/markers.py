"""RViz markers for each track that has a place: box, label, uncertainty, trail and velocity."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from planet_tracker_ros.messages.making import Make, time_message
from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.palette import colour_of

ARROW, CUBE, SPHERE, LINE_STRIP, TEXT = 0, 1, 2, 4, 9
DELETE = 2
GREY = (0.7, 0.7, 0.7)
TEXT_HEIGHT, LINE_WIDTH = 0.25, 0.03  # metres
TRAIL_SECONDS, TRAIL_STEP = 3.0, 0.2
SLOWEST = 0.2  # m/s; an arrow for less is noise
SIGMAS = 2.8  # hold 95% in three dimensions


class Markers:
    """They are deleted when their track ends, and outlast the gap between slow images."""

    def __init__(self) -> None:
        self.shown: set[tuple[str, int]] = set()
        self.trails: dict[int, deque[tuple[float, Any]]] = defaultdict(deque)
        self.frame = ""

    def update(self, outputs: Outputs, target: int = 0) -> Any:
        if outputs.result.jump or outputs.header.frame_id != self.frame:
            self.trails.clear()
        self.frame, make = outputs.header.frame_id, outputs.make
        for ended in self.trails.keys() - {track.id for track, _ in outputs.placed}:
            del self.trails[ended]
        # The lifetime only matters if the node is killed, or a deletion is lost.
        lifetime = time_message(make, 1 + outputs.settings.camera_timeout, "Duration")
        drawn = {
            (name, identity): fields for name, identity, fields in self._shapes(outputs, target)
        }
        marker = partial(make, "visualization_msgs/Marker", header=outputs.header)
        markers = [
            marker(ns=name, id=identity, action=DELETE)
            for name, identity in sorted(self.shown - drawn.keys())
        ]
        markers += [
            marker(ns=name, id=identity, lifetime=lifetime, **fields)
            for (name, identity), fields in drawn.items()
        ]
        self.shown = set(drawn)
        return make("visualization_msgs/MarkerArray", markers=markers)

    def _shapes(self, outputs: Outputs, target: int) -> Iterator[tuple[str, int, dict[str, Any]]]:
        time, vector, pose = seconds_of(outputs), outputs.vector, outputs.pose
        text_scale, trail_scale = vector((0, 0, TEXT_HEIGHT)), vector((LINE_WIDTH, 0, 0))
        arrow_scale = vector((2 * LINE_WIDTH, 5 * LINE_WIDTH, 0))
        for (track, place), (turn, axes) in zip(outputs.placed, _ellipsoids(outputs), strict=True):
            solid, glassy, faint = _colours(outputs.make, track.id, track.visible)
            # RViz 2 draws a space far too wide.
            lines = [f"{track.class_name.replace(' ', '_')}#{track.id}"]
            lines += ["hidden"] * (not track.visible) + ["target"] * (track.id == target)
            lift = place.size[1] / 2 + TEXT_HEIGHT * (len(lines) + 1) / 2
            centre, above = pose(place.position), pose(place.position + lift * outputs.up)
            shapes = {
                "box": _shape(CUBE, glassy, outputs.size(place), pose=centre),
                "label": _shape(TEXT, solid, text_scale, pose=above, text="\n".join(lines)),
                "uncertainty": _shape(SPHERE, faint, vector(axes), pose=pose(place.position, turn)),
            }
            if place.velocity is not None:
                if len(trail := self._trail(track.id, time, centre.position)) > 1:
                    shapes["trail"] = _shape(LINE_STRIP, solid, trail_scale, points=trail)
                if place.velocity @ place.velocity > SLOWEST**2:
                    ends = [centre.position, vector(place.position + place.velocity, "Point")]
                    shapes["velocity"] = _shape(ARROW, solid, arrow_scale, points=ends)
            yield from ((name, track.id, fields) for name, fields in shapes.items())

    def _trail(self, identity: int, time: float, point: Any) -> list[Any]:
        trail = self.trails[identity]
        while trail and time - trail[0][0] > TRAIL_SECONDS:
            trail.popleft()
        points = [*(earlier for _, earlier in trail), point]
        if not trail or time - trail[-1][0] >= TRAIL_STEP:
            trail.append((time, point))
        return points


@lru_cache(maxsize=1024)
def _colours(make: Make, identity: int, visible: bool) -> tuple[Any, ...]:
    """Solid, glassy and faint."""
    red, green, blue = colour_of(identity) if visible else GREY
    alphas = (1.0, 0.45, 0.25) if visible else (1.0, 0.2, 0.06)
    return tuple(make("std_msgs/ColorRGBA", r=red, g=green, b=blue, a=alpha) for alpha in alphas)


def _shape(kind: int, colour: Any, scale: Any, **fields: Any) -> dict[str, Any]:
    return {"type": kind, "color": colour, "scale": scale, **fields}


def _ellipsoids(outputs: Outputs) -> Iterator[tuple[list[float], list[float]]]:
    """Each place's orientation and diameters."""
    if outputs.placed:
        variances, axes = np.linalg.eigh([place.covariance for _, place in outputs.placed])
        axes *= np.linalg.det(axes)[:, None, None]  # right-handed
        turns = Rotation.from_matrix(axes).as_quat()
        diameters = 2 * SIGMAS * np.abs(variances) ** 0.5
        yield from zip(turns.tolist(), diameters.tolist(), strict=True)
