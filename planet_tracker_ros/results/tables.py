"""The text files of a run. Each frame is written whole, so a run that stops leaves them valid."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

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


class Tables:
    def __init__(self, folder: Path) -> None:
        self.files = {name: (folder / name).open("xb", buffering=0) for name in TABLES}
        self.sizes = dict.fromkeys(TABLES, 0)  # up to the last whole frame
        self._add({name: [",".join(columns)] for name, columns in TABLES.items() if columns})

    def write(self, frame: Frame, result: Result, seconds: float | None) -> None:
        number, pose = frame.number, frame.world_pose
        start, boxes = f"{number},{frame.time:.6f}", [(t, _box(t)) for t in result.tracks]
        lines: dict[str, Iterable[str]] = {
            "tracks.txt": (
                f"{number},{t.id},{box},{t.score:.3f},-1,-1,-1" for t, box in boxes if t.visible
            ),
            "tracks.csv": (f"{start},{_cells(t, box, result.in_world)}" for t, box in boxes),
            "frames.csv": [f"{start},{_metres(pose.translation if pose else None)}"],
            "latency.csv": [f"{number},{1e3 * seconds:.2f}"] if seconds else [],
        }
        self._add(lines)

    def close(self) -> None:
        for file in self.files.values():
            file.close()

    def _add(self, lines: dict[str, Iterable[str]]) -> None:
        """To every table, or to none."""
        sizes = dict(self.sizes)
        try:
            for name, rows in lines.items():
                data = "".join(f"{row}\n" for row in rows).encode()
                sizes[name] += len(data)
                while data:  # a disk that fills takes a part, and fails on the rest
                    data = data[self.files[name].write(data) :]
        except OSError:
            for name, size in self.sizes.items():
                self.files[name].truncate(size)
            raise
        self.sizes = sizes


def _cells(track: Track, box: str, in_world: bool) -> str:
    place, state = track.place, "visible" if track.visible else "hidden"
    vectors = [None, None, place.position if place else None]
    if place and in_world:
        vectors = [place.position, place.velocity, None]
    metres, spread = ",".join(map(_metres, vectors)), _upper(place.covariance) if place else ",,,,,"
    name = _text_cell(track.class_name)
    return f"{track.id},{name},{state},{track.score:.3f},{box},{metres},{spread}"


def _box(track: Track) -> str:
    left, top, width, height = track.box.tolist()
    return f"{left + 1:.2f},{top + 1:.2f},{width:.2f},{height:.2f}"


def _metres(vector: np.ndarray | None) -> str:
    return ",," if vector is None else "{:.3f},{:.3f},{:.3f}".format(*vector.tolist())


def _upper(covariance: np.ndarray) -> str:
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = covariance.tolist()
    return f"{xx:.6g},{xy:.6g},{xz:.6g},{yy:.6g},{yz:.6g},{zz:.6g}"


@lru_cache
def _text_cell(name: str) -> str:
    """Quoted where CSV needs it. A spreadsheet would run a cell that starts like a formula."""
    cell = f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow([cell, ""])
    return line.getvalue().removesuffix(",\n")
