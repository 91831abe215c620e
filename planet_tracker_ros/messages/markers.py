"""RViz markers: a box and a label for each track that has a place."""

from typing import Any

from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.palette import colour_of

CUBE, TEXT, DELETE = 1, 9, 2
TEXT_HEIGHT = 0.3  # metres


class Markers:
    """Markers last until they are deleted, so that a slow camera does not make them blink."""

    def __init__(self) -> None:
        self.shown: set[int] = set()

    def update(self, outputs: Outputs) -> Any:
        def marker(namespace: str, identity: int, **fields: Any) -> Any:
            return outputs.make(
                "visualization_msgs/Marker",
                header=outputs.header,
                ns=namespace,
                id=identity,
                **fields,
            )

        def colour(identity: int, alpha: float) -> Any:
            red, green, blue = colour_of(identity)
            return outputs.make("std_msgs/ColorRGBA", r=red, g=green, b=blue, a=alpha)

        current = {track.id for track, _ in outputs.placed}
        ended = sorted(self.shown - current)
        markers = [marker(name, gone, action=DELETE) for gone in ended for name in ("box", "label")]
        self.shown = current
        for track, place in outputs.placed:
            lift = place.size[1] / 2 + TEXT_HEIGHT
            above = place.position + ([0, 0, lift] if outputs.result.in_world else [0, -lift, 0])
            box = marker(
                "box",
                track.id,
                type=CUBE,
                pose=outputs.pose(place.position),
                scale=outputs.size(place),
                color=colour(track.id, 0.6 if track.visible else 0.15),
            )
            label = marker(
                "label",
                track.id,
                type=TEXT,
                pose=outputs.pose(above),
                scale=outputs.vector((0, 0, TEXT_HEIGHT)),
                color=colour(track.id, 1.0),
                text=f"{track.class_name} {track.id}",
            )
            markers += [box, label]
        return outputs.make("visualization_msgs/MarkerArray", markers=markers)
