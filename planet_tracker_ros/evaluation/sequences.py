"""Finds the sequences at or below a path, each with its ground truth if it has any."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from planet_tracker_ros.bags.files import is_bag
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import numeric_order
from planet_tracker_ros.replay.footage import image_files
from planet_tracker_ros.replay.inputs import recordings_in
from planet_tracker_ros.replay.kitti import beside, is_kitti
from planet_tracker_ros.results.folder import SUMMARY

DEEPEST = 8


@dataclass(frozen=True)
class Sequence:
    name: str  # its path below the input
    folder: Path
    source: Path | None  # labels alone can still score another tracker
    truth: Path | None

    @property
    def benchmark_classes(self) -> str:
        """What the benchmark whose layout it has asks to be tracked."""
        if self.truth and is_kitti(self.folder):
            return "car,person"
        return "person" if self.truth and (self.folder / "img1").is_dir() else ""


def find_sequences(path: Path) -> list[Sequence]:
    root = path.resolve()
    if not root.exists():
        raise TrackerError(f"{path} does not exist")
    if root.is_file() or is_bag(root) or root.name == "img1":
        truth = _truth_in(root.parent) if len(recordings_in(root.parent)) <= 1 else None
        return [Sequence(root.parent.name if truth else root.stem, root.parent, root, truth)]
    found = list(_walk(root, root))
    if not found and image_files(root):
        return [Sequence(root.name, root, root, None)]
    if not found:
        raise TrackerError(f"{path} holds no bag, video or sequence of images")
    return found


def _walk(folder: Path, root: Path) -> Iterator[Sequence]:
    name = root.name if folder == root else str(folder.relative_to(root))
    truth, recordings = _truth_in(folder), recordings_in(folder)
    if is_kitti(folder):
        labels = beside(folder, "label_02")
        yield Sequence(
            name.replace("image_02/", ""), folder, folder, labels if labels.exists() else None
        )
    elif truth or (folder / "img1").is_dir():
        readable = recordings or (folder / "img1").is_dir() or image_files(folder)
        yield Sequence(name, folder, folder if readable else None, truth)
    elif len(folder.relative_to(root).parts) < DEEPEST and not (folder / SUMMARY).exists():
        for path in sorted(folder.iterdir(), key=numeric_order):
            if path in recordings:
                yield Sequence(str(path.relative_to(root)), folder, path, None)
            elif path.is_dir() and path.name[0] != ".":
                yield from _walk(path, root)


def _truth_in(folder: Path) -> Path | None:
    """The second place is BFT's."""
    apart = folder.parent.parent / "annotations_mot" / folder.parent.name / f"{folder.name}.txt"
    return next((path for path in (folder / "gt" / "gt.txt", apart) if path.is_file()), None)
