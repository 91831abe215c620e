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
from planet_tracker_ros.results.summary import (
    BAG,
    COUNTS,
    DRAFT,
    FORMAT_VERSION,
    NAMES,
    SUMMARY,
    VIDEO,
    results_in,
)
from planet_tracker_ros.results.tables import TABLES, Tables
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Result
from planet_tracker_ros.writing import check_outputs, digest_of, protect_inputs

SPARE_BYTES = 1500  # for what the summary gains during a run
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extras:
    """What a run writes besides its tables, and what it may replace."""

    video: bool = False
    bag: bool = False
    overwrite: bool = False
    inputs: tuple[Path, ...] = ()  # the files that it reads

    @property
    def names(self) -> list[str]:
        """Of the outputs beside the summary."""
        return [*TABLES, *[VIDEO] * self.video, *[BAG] * self.bag]


class Writer(Protocol):
    def write(self, frame: Frame, result: Result) -> None: ...

    def close(self) -> None: ...


def check_folder(folder: Path, extras: Extras) -> list[Path]:
    """Raise unless a run may write there. Return the earlier results, which it replaces."""
    protect_inputs((folder / name for name in NAMES), extras.inputs)
    earlier = results_in(folder)
    written = [folder / name for name in (SUMMARY, DRAFT, *extras.names)]
    check_outputs([*written, *earlier], ours=earlier, asked=extras.overwrite)
    return earlier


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
        for path in check_folder(folder, extras):
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != SUMMARY:
                path.unlink()
        self.folder, self.started, self.newest = folder, time.perf_counter(), 0
        self.summary = {
            "format_version": FORMAT_VERSION,
            "partial": True,
            **dict.fromkeys(COUNTS, 0),
            **about,
            "files": dict.fromkeys(extras.names),
        }
        with atomic_path(folder / SUMMARY) as draft:
            size = draft.write_bytes(self._encoded_summary())
        (folder / DRAFT).write_bytes(b" " * (size + SPARE_BYTES))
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
        try:
            self.tables.write(frame, result, seconds)
            self._count(result)
            for writer in self.writers:
                writer.write(frame, result)
        except OSError as error:
            raise self._write_error(error) from error

    def __enter__(self) -> "ResultFolder":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self.opened.close()
            self.summary["partial"] = bool(failure)
        except OSError as error:
            if not failure:
                raise self._write_error(error) from error
        finally:
            self._finish_summary()

    def _count(self, result: Result) -> None:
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

    def _finish_summary(self) -> None:
        summary, folder = self.summary, self.folder
        summary["seconds"] = round(time.perf_counter() - self.started, 3)
        summary["files"] = {name: digest_of(folder / name) for name in summary["files"]}
        with (folder / DRAFT).open("r+b") as draft:
            draft.write(self._encoded_summary())
            draft.truncate()
        (folder / DRAFT).replace(folder / SUMMARY)
        if summary["partial"]:
            logger.warning("stopped after %d frames: %s is partial", summary["frames"], folder)

    def _encoded_summary(self) -> bytes:
        return (json.dumps(self.summary, indent=2) + "\n").encode()

    def _write_error(self, error: OSError) -> TrackerError:
        return TrackerError(f"cannot write to {self.folder}: {error.strerror}")
