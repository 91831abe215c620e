"""summary.json, which says what a run did and which files beside it are that run's."""

import json
import re
from pathlib import Path
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.results.tables import TABLES
from planet_tracker_ros.writing import is_unchanged

FORMAT_VERSION = 1
SUMMARY = "summary.json"
DRAFT = ".summary.json.partial"  # holds room for the last summary, in case the disk fills
VIDEO = "tracks.mp4"
BAG = "tracks_bag"
NAMES = (SUMMARY, DRAFT, *TABLES, VIDEO, BAG)
COUNTS = ("frames", "seconds", "identities", "detector_runs", "overflow")
BAG_FILES = {"metadata.yaml", f"{BAG}.mcap"}
# x264 states its options in the first frame.
OLD_ENCODER = re.compile(rb"options: cabac=0 ref=1 [ -~]* keyint=30 [ -~]* crf=25\.0 ")


def read_record(path: Path, *keys: str) -> dict[str, Any]:
    """A JSON file of ours, known by its keys. Empty if there is none, or it is someone else's."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(record, dict) or not record.keys() >= {"format_version", *keys}:
        return {}
    if record["format_version"] > FORMAT_VERSION:
        raise TrackerError(f"{path} is from a newer release")
    return record


def read_summary(folder: Path) -> dict[str, Any]:
    return read_record(folder / SUMMARY, "partial", *COUNTS)


def results_in(folder: Path, names: tuple[str, ...] = NAMES) -> list[Path]:
    """Those of `names` that an earlier run left there, and that nobody has changed since."""
    summary = read_summary(folder)
    paths = [folder / name for name in names if summary and (folder / name).exists()]
    return [path for path in paths if not path.is_symlink() and _is_result(path, summary)]


def _is_result(path: Path, summary: dict[str, Any]) -> bool:
    if path.name in (SUMMARY, DRAFT):
        return True
    if "files" not in summary:
        return _is_result_of_first_release(path, summary)
    if digest := summary["files"].get(path.name):
        return is_unchanged(path, digest)
    # A run that was killed has named its files, and has no digests.
    return path.name in summary["files"] and _has_our_layout(path)


def _is_result_of_first_release(path: Path, summary: dict[str, Any]) -> bool:
    """Release 0.1 did not say whether it wrote a video or a bag, so their content must."""
    if not _has_our_layout(path):
        return False
    if path.name == VIDEO:
        with path.open("rb") as video:
            return bool(OLD_ENCODER.search(video.read(1 << 13)))
    if path.name == BAG:
        if not (path / "metadata.yaml").exists():
            return summary["partial"]
        topics = set(re.findall(rb"name: (/[^/\s]+)", (path / "metadata.yaml").read_bytes()))
        return topics - {b"/tf"} == {b"/planet_tracker"}
    return True


def _has_our_layout(path: Path) -> bool:
    if path.name == BAG:
        return path.is_dir() and {file.name for file in path.iterdir()} <= BAG_FILES
    return path.is_file()
