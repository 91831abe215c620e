"""Finds the sequences at or below a path, each with its ground truth if it has any."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.bags.files import is_bag
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.truth import (
    CENTRES_FILE,
    NAMES,
    UNNAMED,
    check_frames,
    read_truth,
)
from planet_tracker_ros.files import numeric_order
from planet_tracker_ros.replay.footage import Video, image_files
from planet_tracker_ros.replay.input_files import source_in, source_recordings
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.replay.kitti import beside, is_kitti
from planet_tracker_ros.replay.recording import Span
from planet_tracker_ros.settings import Settings

DEEPEST = 8
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sequence:
    name: str  # its path below the input
    folder: Path
    source: Path | None  # labels alone can still score another tracker
    truth: Path | None
    rules: str = "auto"

    @property
    def benchmark_classes(self) -> str:
        """What its labels ask to be tracked: by their names, or else by their layout."""
        names = read_truth(self.truth, self.rules).counted_names if self.truth else []
        return ",".join(name for name in names if name != UNNAMED) or self.layout_classes

    @property
    def layout_classes(self) -> str:
        """What the benchmark whose layout it has asks to be tracked."""
        if self.truth and is_kitti(self.folder):
            return "car,person"
        return "person" if self.truth and (self.folder / "img1").is_dir() else ""

    @property
    def label_files(self) -> list[Path]:
        beside_it = map(self.truth.with_name, (NAMES, CENTRES_FILE)) if self.truth else ()
        return [file for file in (self.truth, *beside_it) if file and file.is_file()]

    def check_labels(self, frames: np.ndarray, reading: Reading) -> int | None:
        """Refuse a label of a stray frame. Return its number of images, if known."""
        assert self.truth
        length = None
        with suppress(TrackerError):  # what reads the images says what is wrong with them
            if self.source:
                whole = replace(reading, span=Span())
                recording = open_recording(self.source, Settings(geometry="none"), whole)
                length = recording.length
                if isinstance(recording, Video) and frames.max(initial=0) > length:
                    length = sum(1 for _ in recording)  # some containers only estimate it
        check_frames(self.truth, frames, length, may_run_on=True)
        return length


def find_sequences(path: Path) -> list[Sequence]:
    root = path.resolve()
    if not root.exists():
        raise TrackerError(f"{path} does not exist")
    if root.is_file() or is_bag(root) or root.name == "img1":
        truth = _truth_in(root.parent)
        if truth and len(recordings := source_recordings(root.parent)) > 1:
            names = ", ".join(each.name for each in recordings)
            logger.warning("%s is not used, since it may belong to any of %s", truth, names)
            truth = None
        return [Sequence(root.parent.name if truth else root.stem, root.parent, root, truth)]
    found = list(_walk(root, root))
    if not found and image_files(root):
        return [Sequence(root.name, root, root, None)]
    if not found:
        raise TrackerError(f"{path} holds no bag, video or sequence of images")
    return found


def _walk(folder: Path, root: Path) -> Iterator[Sequence]:
    name = root.name if folder == root else str(folder.relative_to(root))
    truth, recordings = _truth_in(folder), source_recordings(folder)
    if is_kitti(folder):
        labels = beside(folder, "label_02")
        yield Sequence(
            name.replace("image_02/", ""), folder, folder, labels if labels.exists() else None
        )
    elif truth or (folder / "img1").is_dir():
        readable = recordings or (folder / "img1").is_dir() or image_files(folder)
        yield Sequence(name, folder, source_in(folder) if readable else None, truth)
    elif len(folder.relative_to(root).parts) < DEEPEST:
        for path in sorted(folder.iterdir(), key=numeric_order):
            if path in recordings:
                yield Sequence(str(path.relative_to(root)), folder, path, None)
            elif path.is_dir() and path.name[0] != "." and not is_bag(path):
                yield from _walk(path, root)


def _truth_in(folder: Path) -> Path | None:
    """The second place is BFT's."""
    apart = folder.parent.parent / "annotations_mot" / folder.parent.name / f"{folder.name}.txt"
    return next((path for path in (folder / "gt" / "gt.txt", apart) if path.is_file()), None)
