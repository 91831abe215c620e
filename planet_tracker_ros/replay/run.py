"""Tracks a whole recording into a folder of results."""

import itertools
import logging
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.replay.recording import Recording
from planet_tracker_ros.replay.results import write_summary, writing_results
from planet_tracker_ros.tracker import Tracker

logger = logging.getLogger(__name__)


def track_recording(
    recording: Recording,
    tracker: Tracker,
    folder: Path,
    video: bool = False,
    progress: bool = False,
) -> dict[str, Any]:
    """Return what summary.json holds."""
    folder.mkdir(parents=True, exist_ok=True)
    first, frames = peek(recording)
    tracker.prepare(first)
    runtime = tracker.engine.runtime
    logger.info("tracking with %s on %s", runtime.name, runtime.device)

    start, count, detector_runs, overflow = time.perf_counter(), 0, 0, 0
    identities: set[int] = set()
    bar = tqdm(frames, total=recording.length or None, unit="frame", disable=not progress)
    with (
        writing_results(folder, first, recording.rate if video else None) as write,
        logging_redirect_tqdm(),
        bar,
    ):
        for frame in bar:
            result = tracker.update(frame)
            write(frame, result)
            count += 1
            detector_runs += result.detector_ran
            overflow += result.overflow
            identities.update(track.id for track in result.tracks)
            if result.overflow:
                recording.faults(
                    "overflow", f"frame {frame.number} has more objects than max_tracks"
                )
            if result.jump:
                frames_named = tracker.settings.odom_frame, tracker.settings.world_frame
                recording.faults("jump", result.jump.describe(*frames_named))
    summary = {
        "frames": count,
        "seconds": round(time.perf_counter() - start, 3),
        "runtime": runtime.name,
        "device": runtime.device,
        "identities": len(identities),
        "detector_runs": detector_runs,
        "overflow": overflow,
        "faults": dict(recording.faults.counts),
        "settings": {**asdict(tracker.settings), "detector_period": tracker.detector_period},
    }
    write_summary(folder, summary)
    return summary


def peek(recording: Recording) -> tuple[Frame, "itertools.chain[Frame]"]:
    """The first frame, and every frame."""
    frames = iter(recording)
    first = next(frames, None)
    if first is None:
        raise TrackerError("the input has no image that can be read")
    return first, itertools.chain([first], frames)
