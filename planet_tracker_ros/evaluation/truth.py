"""Ground truth, from MOTChallenge's files or KITTI's."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.class_names import class_key
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.mot_columns import BOX, FRAME, IDENTITY, IDENTITY_OR_NONE
from planet_tracker_ros.replay.kitti import Vehicle, beside
from planet_tracker_ros.text_files import NUMBER, Column, read_rows, read_table, read_text

COLUMNS = (FRAME, IDENTITY_OR_NONE, *BOX, Column("counted", default=1), Column("class", default=1))
CENTRES = (FRAME, IDENTITY, Column("x"), Column("y"), Column("z"), Column("valid", default=1))
KITTI_COUNTED = ("car", "pedestrian")
NAMES = "labels.txt"  # beside gt.txt, a class's name on each line, as CVAT writes it
CENTRES_FILE = "centers.csv"
UNNAMED = "object"  # the class of a box that has none
DISTRACTOR = 8  # MOT17's class for what is neither asked for nor punished
MAX_FRAME = 10**6  # where no recording says how many there are: nine hours at 30 fps
MAX_LEAP = 1000  # frames


@dataclass(frozen=True)
class Truth:
    rules: str
    rows: np.ndarray  # as COLUMNS
    centres: dict[tuple[int, int], np.ndarray]  # by frame and identity, in the world
    kitti_rows: list[list[str]]  # one for each of `rows`, under those rules
    names: list[str] = field(default_factory=list)  # of class 1, 2, ..., under CVAT's rules

    @property
    def counted(self) -> np.ndarray:
        return self.rows[(self.rows[:, 6] != 0) & ((self.rows[:, 7] == 1) | bool(self.names))]

    @property
    def counted_names(self) -> list[str]:
        """Those of `names` that have a box."""
        numbers = np.unique(self.counted[:, 7]).astype(int) if self.names else ()
        return [self.names[number - 1] for number in numbers]

    def within(self, frames: range) -> "Truth":
        kept = is_within(self.rows[:, 0], frames)
        kitti_rows = [row for row, keep in zip(self.kitti_rows, kept, strict=False) if keep]
        return replace(self, rows=self.rows[kept], kitti_rows=kitti_rows)

    def narrowed_to(self, classes: Collection[str]) -> "Truth":
        """Only those are asked for. It stays whole if the labels name none of them."""
        asked = set(map(label_key, classes)).intersection(self.counted_names)
        if not asked:
            return self
        rows = self.rows.copy()
        rows[:, 6] *= np.isin(rows[:, 7], [self.names.index(name) + 1 for name in asked])
        return replace(self, rows=rows)


def read_truth(path: Path, rules: str = "auto") -> Truth:
    if path.parent.name == "label_02":
        return _read_kitti(path)
    if rules == "kitti":
        raise TrackerError(f"KITTI's rules need its labels, and {path} is not in label_02")
    rows = read_mot_boxes(path)
    names = [label_key(name) for name in read_names(path)] if rules == "auto" else []
    if rules == "mot15" or (rules == "auto" and is_classless(rows)):
        rules, names = "mot15", []
        rows[:, 7] = 1
    elif names and names[DISTRACTOR - 1 : DISTRACTOR] != ["distractor"]:  # or it is MOT17's list
        rules = "cvat"
        rows[:, 6] *= np.isin(rows[:, 7], range(1, len(names) + 1))
        rows[:, 7] = [names.index(names[int(n) - 1]) + 1 if on else 0 for on, n in rows[:, 6:8]]
    elif np.isin(rows[:, 7], range(1, 14)).all():
        rules, names = "mot17" if rules == "auto" else rules, []
    else:
        raise TrackerError(
            f"{path}: classes must be from 1 to 13: name them in {NAMES}, or give --rules mot15"
        )
    untracked = rows[:, 1] < 0
    rows[untracked, 6:8] = 0, DISTRACTOR
    centres = path.with_name(CENTRES_FILE)
    table = read_table(centres, CENTRES) if centres.exists() else rows[:0]
    places = {(int(row[0]), int(row[1])): row[2:5] for row in table if row[5]}
    return Truth(rules, with_identities(rows), places, [], names)


def read_mot_boxes(path: Path, *further: Column) -> np.ndarray:
    """`counted` is 0 or 1."""
    rows = read_table(path, (*COLUMNS, *further))
    if not len(rows):
        raise TrackerError(f"{path} holds no boxes")
    check_identities(path, rows)
    # A tracker's file has scores there, and each of its rows counts.
    rows[:, 6] = (rows[:, 6] != 0) | (rows[:, 6] % 1).any()
    return rows


def read_names(path: Path) -> list[str]:
    """Of the classes of a gt.txt, if it has a list beside it."""
    listed = path.with_name(NAMES)
    lines = read_text(listed).splitlines() if listed.exists() else []
    return [line.strip() for line in lines if line.strip()]


def label_key(name: str) -> str:
    """Equal for a label and a detector's class that mean the same."""
    return "person" if class_key(name) == "pedestrian" else class_key(name)


def labelled_frames(frames: np.ndarray) -> range:
    """From the first to the last of these, in their step if only every nth has labels."""
    numbers = np.unique(frames).astype(int)
    if not len(numbers):
        return range(1, 1)
    return range(numbers[0], numbers[-1] + 1, np.gcd.reduce(np.diff(numbers)) or 1)


def is_within(numbers: np.ndarray, frames: range) -> np.ndarray:
    on_step = (numbers - frames.start) % frames.step == 0
    return (numbers >= frames.start) & (numbers < frames.stop) & on_step


def with_identities(rows: np.ndarray) -> np.ndarray:
    """Each box that is on no track gets an identity of its own."""
    rows, untracked = rows.copy(), rows[:, 1] < 0
    rows[untracked, 1] = rows[:, 1].max(initial=0) + 1 + np.arange(untracked.sum())
    return rows


def is_classless(rows: np.ndarray) -> bool:
    """MOT15 has a world position, or -1, where the later ones have a class."""
    return bool((rows[:, 7] == -1).all() or (rows[:, 7] % 1).any())


def check_identities(path: Path, rows: np.ndarray) -> None:
    tracked = rows[rows[:, 1] >= 0]
    if len(rows) and not len(tracked):
        raise TrackerError(f"{path}: every id is -1, so it holds boxes and no tracks")
    pairs, counts = np.unique(tracked[:, :2], axis=0, return_counts=True)
    for frame, identity in pairs[counts > 1]:
        raise TrackerError(f"{path}: frame {frame:.0f} has the id {identity:.0f} twice")


def check_frames(
    path: Path, frames: np.ndarray, length: int | None = None, may_run_on: bool = False
) -> None:
    """Refuse, by its line, a row after the last of `length` images. `frames` has each row's.

    The labels of footage that was shortened `may_run_on`, so long as they make no leap.
    """
    last = length or MAX_FRAME
    if length and may_run_on:
        later = np.append(length, np.unique(frames[frames > length]))
        last = later[np.argmax(np.diff(later, append=np.inf) > MAX_LEAP)]
    late = np.flatnonzero(frames > last)
    if len(late):
        rows = [row for row in read_rows(path) if NUMBER.fullmatch(row[1][0])]
        line, cells = rows[late[0]]
        limit = f"the last of {length} images" if length else f"the limit of {MAX_FRAME}"
        raise TrackerError(f"{path}, line {line}: frame {cells[0]} is after {limit}")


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
