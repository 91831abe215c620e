"""A sequence's labelled boxes, whichever layout they came in."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.evaluation.truth import (
    KITTI_COUNTED,
    NAMES,
    is_classless,
    read_mot_boxes,
    read_names,
    read_truth,
    with_identities,
)
from planet_tracker_ros.text_files import Column

IGNORED = -1
KITTI_NAMES, KITTI_VISIBILITY = ["car", "person"], (1.0, 0.6, 0.3, 0.6)  # by level of occlusion


@dataclass(frozen=True)
class Labels:
    rows: np.ndarray  # frame, id, left, top, width, height, as in gt.txt
    classes: np.ndarray  # indices into `names`; IGNORED marks what is neither object nor background
    visibility: np.ndarray
    names: list[str]

    def take(self, kept: np.ndarray) -> "Labels":
        return replace(
            self, rows=self.rows[kept], classes=self.classes[kept], visibility=self.visibility[kept]
        )

    def write(self, path: Path) -> None:
        counted = self.classes != IGNORED
        table = np.column_stack([self.rows, counted, self.classes.clip(min=0) + 1, self.visibility])
        np.savetxt(path, table, fmt="%.10g", delimiter=",")
        path.with_name(NAMES).write_text("".join(f"{name}\n" for name in self.names), "utf-8")


def read_labels(path: Path, sole_name: str) -> Labels:
    """`sole_name` is for files that name no classes. There, only class 1 is to be tracked."""
    if path.parent.name == "label_02":
        return _kitti_labels(path)
    table = read_mot_boxes(path, Column("visibility", default=1))
    names = read_names(path) or [sole_name]
    classless = is_classless(table)
    classes = np.zeros(len(table), int) if classless else table[:, 7].astype(int) - 1
    counted = (table[:, 1] >= 0) & (table[:, 6] != 0) & (classes >= 0) & (classes < len(names))
    visibility = np.where(classless | (table[:, 8] < 0), 1, table[:, 8].clip(max=1))
    rows = with_identities(table[:, :6])
    return Labels(rows, np.where(counted, classes, IGNORED), visibility, names)


def _kitti_labels(path: Path) -> Labels:
    truth = read_truth(path)
    kinds = (row[2].lower() for row in truth.kitti_rows)
    classes = [KITTI_COUNTED.index(kind) if kind in KITTI_COUNTED else IGNORED for kind in kinds]
    visibility = [KITTI_VISIBILITY[int(row[4]) % 4] for row in truth.kitti_rows]
    rows = with_identities(truth.rows[:, :6])
    return Labels(rows, np.array(classes, int), np.array(visibility), KITTI_NAMES)
