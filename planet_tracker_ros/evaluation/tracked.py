"""What a tracker said about a sequence, read back from its files."""

import csv
import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.truth import UNNAMED, check_frames, check_identities, is_within
from planet_tracker_ros.mot_columns import BOX, FRAME, IDENTITY_OR_NONE
from planet_tracker_ros.results.summary import read_summary
from planet_tracker_ros.text_files import read_table, read_text

PLACE = ("x", "y", "z", "vx", "vy", "xx", "xy", "yy")
NOWHERE = [np.nan] * len(PLACE)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tracked:
    """Each array but the last two has a row for each visible box."""

    rows: np.ndarray  # frame, id, left, top, width, height, as in tracks.txt
    classes: np.ndarray
    places: np.ndarray  # as PLACE, in the world; NaN where unknown
    frames: np.ndarray  # frame, stamp, and the camera's x and y
    latency: np.ndarray  # frame and milliseconds

    def within(self, frames: range) -> "Tracked":
        return self.take(is_within(self.rows[:, 0], frames))

    def take(self, kept: np.ndarray) -> "Tracked":
        return replace(
            self, rows=self.rows[kept], classes=self.classes[kept], places=self.places[kept]
        )


def read_tracked(path: Path) -> Tracked:
    """From any tracker's file of MOTChallenge rows, or from a folder of our results."""
    file = path / "tracks.txt" if path.is_dir() else path
    rows = read_table(file, (FRAME, IDENTITY_OR_NONE, *BOX))
    check_identities(file, rows)
    ours = file.name == "tracks.txt"
    summary = read_summary(file.parent) if ours else {}
    if not summary:
        check_frames(file, rows[:, 0])
    rows = rows[rows[:, 1] >= 0]
    if summary.get("partial"):
        logger.warning("%s is from an interrupted run, so its later frames count as missed", file)

    def table(name: str, *columns: str) -> tuple[list[dict[str, str]], np.ndarray]:
        return (
            _read_csv(file.with_name(name), columns) if ours else ([], np.empty((0, len(columns))))
        )

    records, numbers = table("tracks.csv", "frame", "id", *PLACE)
    details = {
        (n[0], n[1]): (r.get("class", UNNAMED), n[2:])
        for r, n in zip(records, numbers, strict=True)
    }
    found = [details.get((frame, identity), (UNNAMED, NOWHERE)) for frame, identity in rows[:, :2]]
    return Tracked(
        rows,
        np.array([name for name, _ in found], object),
        np.reshape([place for _, place in found], (-1, len(PLACE))),
        table("frames.csv", "frame", "stamp", "x", "y")[1],
        table("latency.csv", "frame", "milliseconds")[1],
    )


def _read_csv(path: Path, columns: tuple[str, ...]) -> tuple[list[dict[str, str]], np.ndarray]:
    records = (
        list(csv.DictReader(read_text(path).splitlines(keepends=True))) if path.exists() else []
    )
    try:
        numbers = np.array(
            [[record.get(name) or "nan" for name in columns] for record in records], float
        )
    except ValueError as error:
        raise TrackerError(f"{path} is damaged: {error}") from error
    return records, numbers.reshape(-1, len(columns))
