"""Tracks a whole recording into a folder of results."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.replay.recording import Recording
from planet_tracker_ros.results.folder import Extras, ResultFolder
from planet_tracker_ros.shell import deferred_interrupts
from planet_tracker_ros.tracker import Tracker
from planet_tracker_ros.tracker.lookahead import prepare_ahead, track_ahead

logger = logging.getLogger(__name__)


def track_recording(
    recording: Recording,
    tracker: Tracker,
    folder: Path,
    extras: Extras | None = None,
    progress: bool = False,
    request: Any = None,
) -> dict[str, Any]:
    """Return what summary.json holds. `request` is kept there, to tell one run from another."""
    folder.mkdir(parents=True, exist_ok=True)
    first, frames = peek(recording)
    prepare_ahead(tracker, first)
    runtime, settings = tracker.engine.runtime, tracker.settings
    logger.info("tracking with %s", runtime)
    about = {
        **runtime.facts,
        "faults": recording.faults.counts,
        "causes": recording.faults.causes,
        "settings": {**asdict(settings), "detector_period": tracker.detector_period},
        **({"request": request} if request else {}),
    }
    last = min(recording.length, recording.span.end * recording.rate)
    total = round(last - first.number + 1) if last >= first.number else None
    with (
        deferred_interrupts() as check_interrupts,
        ResultFolder(folder, first, recording.rate, settings, extras or Extras(), about) as results,
        logging_redirect_tqdm(),
        closing(track_ahead(tracker, frames)) as tracked,
    ):
        for frame, result, seconds in tqdm(
            tracked, total=total, unit="frame", disable=None if progress else True
        ):
            results.write(frame, result, seconds)
            for subject, cause in result.faults.items():
                recording.faults(subject, cause)
            if result.overflow:
                recording.faults(
                    "overflow", f"frame {frame.number} has more objects than max_tracks"
                )
            if result.jump:
                recording.faults(
                    "jump", result.jump.describe(settings.odom_frame, settings.world_frame)
                )
            check_interrupts()
    return results.summary


def peek(recording: Recording) -> tuple[Frame, Iterator[Frame]]:
    """The first frame, and every frame."""
    frames = iter(recording)
    first = next(frames, None)
    if first is None:
        within = f" from {recording.span.start:g} s" if recording.span.start else ""
        raise TrackerError(f"the input has no image that can be read{within}")
    return first, itertools.chain([first], frames)
