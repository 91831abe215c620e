"""The text files of a run. Each frame is written whole, so a killed run leaves them valid."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.tracker import Result, Track

TABLES = {
    "tracks.txt": (),
    "tracks.csv": (
        *("frame", "stamp", "id", "class", "state", "score", "left", "top", "width", "height"),
        *("x", "y", "z", "vx", "vy", "vz", "camera_x", "camera_y", "camera_z"),
        *("xx", "xy", "xz", "yy", "yz", "zz"),
    ),
    "frames.csv": ("frame", "stamp", "x", "y", "z"),
    "latency.csv": ("frame", "milliseconds"),
}
UPPER = np.triu_indices(3)


class Tables:
    def __init__(self, folder: Path) -> None:
        self.files = {name: (folder / name).open("wb") for name in TABLES}
        for name, columns in TABLES.items():
            self._add(name, [columns] if columns else [])

    def write(self, frame: Frame, result: Result, seconds: float | None) -> None:
        start, pose = [frame.number, f"{frame.time:.6f}"], frame.world_pose
        visible = (track for track in result.tracks if track.visible)
        self._add(
            "tracks.txt",
            ([frame.number, t.id, *_box(t), f"{t.score:.3f}", -1, -1, -1] for t in visible),
        )
        self._add("tracks.csv", (start + _cells(track, result.in_world) for track in result.tracks))
        self._add("frames.csv", [start + _metres(pose.translation if pose else None)])
        self._add("latency.csv", [[frame.number, f"{1e3 * seconds:.2f}"]] if seconds else [])

    def close(self) -> None:
        for file in self.files.values():
            file.close()

    def _add(self, name: str, rows: Iterable[Sequence[Any]]) -> None:
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        self.files[name].write(text.getvalue().encode())
        self.files[name].flush()


def _cells(track: Track, in_world: bool) -> list[Any]:
    place, state = track.place, "visible" if track.visible else "hidden"
    vectors = [None, None, place.position if place else None]
    if place and in_world:
        vectors = [place.position, place.velocity, None]
    numbers = [cell for vector in vectors for cell in _metres(vector)]
    numbers += [f"{c:.6g}" for c in place.covariance[UPPER].tolist()] if place else [""] * 6
    return [
        track.id,
        _as_text(track.class_name),
        state,
        f"{track.score:.3f}",
        *_box(track),
        *numbers,
    ]


def _box(track: Track) -> list[str]:
    return [f"{value:.2f}" for value in (track.box + [1, 1, 0, 0]).tolist()]


def _metres(vector: np.ndarray | None) -> list[Any]:
    return [""] * 3 if vector is None else [f"{value:.3f}" for value in vector.tolist()]


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
