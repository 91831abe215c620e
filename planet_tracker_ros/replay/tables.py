"""tracks.txt and tracks.csv."""

import csv
from typing import TextIO

import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.tracker import Result

COLUMNS = (
    *("frame", "stamp", "id", "class", "state", "score", "left", "top", "width", "height"),
    *("x", "y", "z", "vx", "vy", "vz", "camera_x", "camera_y", "camera_z"),
    *("xx", "xy", "xz", "yy", "yz", "zz"),
)
UPPER = np.triu_indices(3)


class Tables:
    def __init__(self, mot: TextIO, full: TextIO) -> None:
        self.mot, self.full = (csv.writer(file, lineterminator="\n") for file in (mot, full))
        self.full.writerow(COLUMNS)

    def write(self, frame: Frame, result: Result) -> None:
        for track in result.tracks:
            box, score = (
                [f"{value:.2f}" for value in track.box + [1, 1, 0, 0]],
                f"{track.score:.3f}",
            )
            if track.visible:
                self.mot.writerow([frame.number, track.id, *box, score, -1, -1, -1])
            place, state = track.place, "visible" if track.visible else "hidden"
            vectors = [None, None, place.position if place else None]
            if place and result.in_world:
                vectors = [place.position, place.velocity, None]
            numbers = [f"{v[i]:.3f}" if v is not None else "" for v in vectors for i in range(3)]
            numbers += [f"{c:.6g}" for c in place.covariance[UPPER]] if place else [""] * 6
            name = _as_text(track.class_name)
            self.full.writerow(
                [frame.number, f"{frame.time:.6f}", track.id, name, state, score, *box, *numbers]
            )


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
