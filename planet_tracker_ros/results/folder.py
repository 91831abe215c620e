"""The folder that a run leaves. Its summary says that it is partial until the run has ended."""

import json
import logging
import shutil
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.results.tables import TABLES, Tables
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.text_files import read_json
from planet_tracker_ros.tracker import Result

FORMAT_VERSION = 1
SUMMARY, VIDEO, BAG = "summary.json", "tracks.mp4", "tracks_bag"
NAMES = (SUMMARY, *TABLES, VIDEO, BAG)
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extras:
    video: bool = False
    bag: bool = False
    overwrite: bool = False


class Writer(Protocol):
    def write(self, frame: Frame, result: Result) -> None: ...

    def close(self) -> None: ...


def refuse_to_overwrite(folder: Path, what: str = "results") -> None:
    if any((folder / name).exists() for name in NAMES):
        raise TrackerError(f"{folder} already holds {what}: give --overwrite, or another --out")


def read_summary(folder: Path) -> dict[str, Any]:
    """Empty if there is none."""
    summary = read_json(folder / SUMMARY) if (folder / SUMMARY).exists() else {}
    if summary.get("format_version", 0) > FORMAT_VERSION:
        raise TrackerError(f"{folder / SUMMARY} is from a newer release")
    return summary


class ResultFolder:
    def __init__(
        self,
        folder: Path,
        first: Frame,
        rate: float,
        settings: Settings,
        extras: Extras,
        about: dict[str, Any],
    ) -> None:
        if not extras.overwrite:
            refuse_to_overwrite(folder)
        self.folder, self.started, self.newest = folder, time.perf_counter(), 0
        counts = dict.fromkeys(("frames", "seconds", "identities", "detector_runs", "overflow"), 0)
        self.summary = {"format_version": FORMAT_VERSION, "partial": True, **counts, **about}
        self._save_summary()
        shutil.rmtree(folder / BAG, ignore_errors=True)
        (folder / VIDEO).unlink(missing_ok=True)
        with ExitStack() as stack:
            self.tables = stack.enter_context(closing(Tables(folder)))
            self.writers: list[Writer] = []
            if extras.video:
                from planet_tracker_ros.results.video import AnnotatedVideo

                video = AnnotatedVideo(folder / VIDEO, rate, first.size, first.camera is not None)
                self.writers.append(stack.enter_context(closing(video)))
            if extras.bag:
                from planet_tracker_ros.results.output_bag import OutputBag

                self.writers.append(stack.enter_context(closing(OutputBag(folder / BAG, settings))))
            self.opened = stack.pop_all()

    def write(self, frame: Frame, result: Result, seconds: float | None = None) -> None:
        self.tables.write(frame, result, seconds)
        for writer in self.writers:
            writer.write(frame, result)
        newcomers = [track.id for track in result.tracks if track.id > self.newest]
        self.newest = max(newcomers, default=self.newest)
        more = {
            "frames": 1,
            "identities": len(newcomers),
            "detector_runs": result.detector_ran,
            "overflow": result.overflow,
        }
        for name, count in more.items():
            self.summary[name] += count

    def __enter__(self) -> "ResultFolder":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.opened.close()
        self.summary.update(
            partial=bool(failure), seconds=round(time.perf_counter() - self.started, 3)
        )
        self._save_summary()
        if failure:
            logger.warning(
                "stopped after %d frames: %s is partial", self.summary["frames"], self.folder
            )

    def _save_summary(self) -> None:
        with atomic_path(self.folder / SUMMARY) as draft:
            draft.write_text(json.dumps(self.summary, indent=2) + "\n")
