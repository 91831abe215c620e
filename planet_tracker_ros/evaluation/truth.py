"""Ground truth, from MOTChallenge's files or KITTI's."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.mot_columns import BOX, FRAME, IDENTITY
from planet_tracker_ros.replay.kitti import Vehicle, beside
from planet_tracker_ros.text_files import Column, read_rows, read_table

COLUMNS = (FRAME, IDENTITY, *BOX, Column("counted", default=1), Column("class", default=1))
CENTRES = (FRAME, IDENTITY, Column("x"), Column("y"), Column("z"), Column("valid", default=1))
KITTI_COUNTED = ("car", "pedestrian")


@dataclass(frozen=True)
class Truth:
    rules: str
    rows: np.ndarray  # as COLUMNS
    centres: dict[tuple[int, int], np.ndarray]  # by frame and identity, in the world
    kitti_rows: list[list[str]]  # one for each of `rows`, under those rules

    @property
    def counted(self) -> np.ndarray:
        return self.rows[
            (self.rows[:, 6] != 0) & ((self.rows[:, 7] == 1) | (self.rules == "mot15"))
        ]

    def between(self, first: int, last: int) -> "Truth":
        kept = (self.rows[:, 0] >= first) & (self.rows[:, 0] <= last)
        kitti_rows = [row for row, keep in zip(self.kitti_rows, kept, strict=False) if keep]
        return replace(self, rows=self.rows[kept], kitti_rows=kitti_rows)


def read_truth(path: Path, rules: str = "auto") -> Truth:
    if path.parent.name == "label_02":
        return _read_kitti(path)
    if rules == "kitti":
        raise TrackerError(f"KITTI's rules need its labels, and {path} is not in label_02")
    rows, centres = read_mot_boxes(path), path.with_name("centers.csv")
    rules = rules if rules != "auto" else "mot15" if is_classless(rows) else "mot17"
    if rules != "mot15" and not np.isin(rows[:, 7], range(1, 14)).all():
        raise TrackerError(f"{path}: classes must be from 1 to 13, or give --rules mot15")
    table = read_table(centres, CENTRES) if centres.exists() else rows[:0]
    return Truth(rules, rows, {(int(row[0]), int(row[1])): row[2:5] for row in table if row[5]}, [])


def read_mot_boxes(path: Path, *further: Column) -> np.ndarray:
    rows = read_table(path, (*COLUMNS, *further))
    if not len(rows):
        raise TrackerError(f"{path} holds no boxes")
    check_identities(path, rows)
    return rows


def is_classless(rows: np.ndarray) -> bool:
    """MOT15 has a world position, or -1, where the later ones have a class."""
    return bool((rows[:, 7] == -1).all() or (rows[:, 7] % 1).any())


def check_identities(path: Path, rows: np.ndarray) -> None:
    pairs, counts = np.unique(rows[:, :2], axis=0, return_counts=True)
    for frame, identity in pairs[counts > 1]:
        raise TrackerError(f"{path}: frame {frame:.0f} has the id {identity:.0f} twice")


def _read_kitti(path: Path) -> Truth:
    images = path.parents[1] / "image_02" / path.stem
    vehicle = Vehicle(images) if beside(images, "calib").exists() else None
    rows, centres, texts = [], {}, []
    for number, cells in read_rows(path):
        try:
            frame, identity = int(cells[0]) + 1, int(cells[1])
            left, top, right, bottom, height, _, _, x, y, z = map(float, cells[6:16])
        except (ValueError, IndexError) as error:
            raise TrackerError(f"{path}, line {number}: not a KITTI tracking label") from error
        counted = cells[2].lower() in KITTI_COUNTED
        rows.append([frame, identity, left + 1, top + 1, right - left, bottom - top, counted, 1])
        texts.append(cells)
        if counted and vehicle and frame in vehicle.poses:
            to_world = vehicle.poses[frame] @ vehicle.from_labels
            centres[frame, identity] = to_world.apply(np.array([x, y - height / 2, z]))
    return Truth("kitti", np.reshape(rows, (-1, len(COLUMNS))), centres, texts)
