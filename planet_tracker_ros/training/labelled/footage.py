"""A labelled sequence or still, as training reads it."""

import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.truth import labelled_frames
from planet_tracker_ros.labels.boxes import IGNORED, Labels
from planet_tracker_ros.labels.centres import COLUMNS
from planet_tracker_ros.messages.pixels import decompress
from planet_tracker_ros.text_files import read_json, read_table, read_text


@dataclass(frozen=True)
class Footage:
    images: list[Path]  # frame 1 first
    rate: float
    labels: Labels  # in the order of their frames
    centres: dict[tuple[int, int], np.ndarray] = field(default_factory=dict)  # u, v and range
    first: int = 1  # the frames that may be used start here, and end with `images`

    @property
    def key(self) -> int:
        """Tells its identities from those of other footage."""
        return zlib.crc32("/".join(self.images[0].parts[-3:]).encode(errors="replace")) << 24

    def labels_at(self, number: int) -> Labels:
        return self.labels.take(
            np.arange(*np.searchsorted(self.labels.rows[:, 0], [number, number + 1]))
        )

    def image(self, number: int) -> np.ndarray:
        path = self.images[number - 1]
        try:
            return cv2.cvtColor(decompress(path.read_bytes(), cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
        except TrackerError as error:
            raise TrackerError(f"{path}: {error}") from error

    def geometry(self, number: int) -> tuple[np.ndarray, np.ndarray] | None:
        """A lifted frame's point map and optics."""
        image = self.images[number - 1]
        if (
            not self.centres
            or not (path := image.parents[1] / "points" / f"{image.stem}.npz").exists()
        ):
            return None
        with np.load(path, allow_pickle=False) as file:
            return file["points"].astype(np.float32), file["optics"]


def sequence_footage(images: list[Path], rate: float, labels: Labels, folder: Path) -> Footage:
    """Of the frames that the labels cover. The objects in the others would pass for background."""
    info, frames = folder / "seqinfo.ini", labelled_frames(labels.rows[:, 0])
    if info.exists() and "labels=model-labelled" in read_text(info):
        frames = range(1, len(images) + 1)
    lifted = (folder / "points").is_dir() and (folder / "gt" / "centers.csv").exists()
    table = read_table(folder / "gt" / "centers.csv", COLUMNS) if lifted else ()
    numbers = {frame: number for number, frame in enumerate(frames, 1)}
    centres = {(numbers[r[0]], int(r[1])): r[7:] for r in table if r[5] and r[0] in numbers}
    labels = labels.take(np.argsort(labels.rows[:, 0], kind="stable"))
    labels.rows[:, 0] = [numbers[frame] for frame in labels.rows[:, 0]]
    return Footage([images[frame - 1] for frame in frames], rate / frames.step, labels, centres)


def still_footage(folder: Path) -> list[Footage]:
    """From COCO's instances.json and images/. Crowds are ignored."""
    content, notes = read_json(folder / "instances.json"), defaultdict(list)
    try:
        names = {category["id"]: category["name"] for category in content["categories"]}
        labels, listed = {key: index for index, key in enumerate(names)}, list(names.values())
        for note in content["annotations"]:
            label = IGNORED if note.get("iscrowd") else labels[note["category_id"]]
            notes[note["image_id"]].append([*np.add(note["bbox"], [1, 1, 0, 0]), label])
        stills = []
        for entry in content["images"]:
            table = np.reshape(notes[entry["id"]], (-1, 5))
            rows = np.column_stack([np.ones(len(table)), np.arange(len(table)), table[:, :4]])
            found = Labels(rows, table[:, 4].astype(int), np.ones(len(rows)), listed)
            stills.append(Footage([folder / "images" / entry["file_name"]], 1.0, found))
    except (KeyError, TypeError, ValueError) as error:
        raise TrackerError(
            f"{folder / 'instances.json'} is not in COCO's format: {error!r}"
        ) from error
    return stills
