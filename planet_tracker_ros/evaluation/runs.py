"""Makes or finds each run's tracks for one sequence."""

import hashlib
import json
import logging
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from planet_tracker_ros.bags.files import is_bag
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.recorded import read_recorded
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.tracked import Tracked, read_tracked
from planet_tracker_ros.proposals.remembered import Remembered
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.replay.recording import Recording
from planet_tracker_ros.replay.run import track_recording
from planet_tracker_ros.results.folder import BAG, VIDEO, read_summary, refuse_to_overwrite
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics
from planet_tracker_ros.tracker import Tracker, load_tracker
from planet_tracker_ros.tracker.assembly import checkpoint_of

# Variants that agree in these can share their networks and their detections.
LOADED = (
    *("model", "detector", "detector_megapixels", "detector_tiles", "detector_midpoint", "classes"),
    *("depth_model", "depth_model_fov", "runtime", "device", "precision"),
)
logger = logging.getLogger(__name__)


def make_runs(sequence: Sequence, plan: Plan) -> None:
    """Track what an earlier evaluation has not finished."""
    loaded: Tracker | None = None
    input_bytes, extras = _input_bytes(sequence, plan), replace(plan.extras, overwrite=True)
    for name, asked in sorted(plan.variants.items(), key=lambda item: _loaded(item[1])):
        settings, folder = settings_for(sequence, asked), folder_of(sequence, name, plan)
        request = _request(settings, plan, input_bytes)
        if not plan.extras.overwrite and _is_finished(folder, request, plan):
            logger.info("%s is finished", folder)
            continue
        recording = open_sequence(sequence, plan, settings)
        if not loaded or _loaded(loaded.settings) != _loaded(settings):
            loaded = load_tracker(settings)
            if len(plan.variants) > 1 and settings.detector not in ("topic", "none"):
                loaded.detector = Remembered(loaded.detector)
        tracker = Tracker(settings, loaded.engine, loaded.detector, loaded.depth_model)
        track_recording(recording, tracker, folder, extras, plan.alone, request)


def read_run(sequence: Sequence, name: str, plan: Plan) -> Tracked:
    if name in plan.variants:
        return read_tracked(folder_of(sequence, name, plan))
    for path in _places(sequence, plan.given[name], plan.alone):
        if path.exists() and is_bag(path):
            stamps = open_sequence(sequence, plan).stamps()
            return read_recorded(path, plan.tracks_topic, stamps, plan.settings.world_frame)
        if path.is_file() or (path / "tracks.txt").is_file():
            return read_tracked(path)
    wanted = f"{sequence.name}.txt or {sequence.name}/tracks.txt"
    raise TrackerError(f"{plan.given[name]} has no {wanted}")


def open_sequence(sequence: Sequence, plan: Plan, settings: Settings | None = None) -> Recording:
    """Without settings, only its images are of interest."""
    if not sequence.source:
        raise TrackerError("it has labels and no images")
    return open_recording(sequence.source, settings or Settings(geometry="none"), plan.reading)


def folder_of(sequence: Sequence, name: str, plan: Plan) -> Path:
    return plan.out / sequence.name / quote(name, safe="=,")


def settings_for(sequence: Sequence, settings: Settings) -> Settings:
    """A det.txt may be named from inside each sequence's folder."""
    own = sequence.folder / settings.detector
    return replace(
        settings,
        detector=str(own) if own.is_file() else settings.detector,
        classes=settings.classes or sequence.benchmark_classes,
    )


def _places(sequence: Sequence, root: Path, alone: bool) -> Iterator[Path]:
    for name in (sequence.name, Path(sequence.name).name):
        yield from (root / name, root / f"{name}.txt", root / "data" / f"{name}.txt")
        yield from (
            path.parent for path in sorted((root / name).glob("*/tracks.txt"))[:1] if root.is_dir()
        )
    if alone:
        yield root


def _loaded(settings: Settings) -> str:
    return repr([settings.geometry == "monocular", *(getattr(settings, name) for name in LOADED)])


def _input_bytes(sequence: Sequence, plan: Plan) -> int:
    source = sequence.source or sequence.folder
    inside = (path for path in source.rglob("*") if plan.out not in path.parents)
    files = [source] if source.is_file() else inside
    return sum(file.stat().st_size for file in files if file.is_file() and file.parent.name != "gt")


def _request(settings: Settings, plan: Plan, input_bytes: int) -> Any:
    """All that the tracks depend on, in the form that JSON gives back."""
    model = checkpoint_of(settings)
    read = [model, *sorted(model.glob("model.*")), Path(settings.detector)]
    request = {
        "settings": asdict(settings),
        "reading": repr(plan.reading),
        "input_bytes": input_bytes,
        "files": [hashlib.sha256(file.read_bytes()).hexdigest() for file in read if file.is_file()],
    }
    if plan.reading.preferred != Topics():
        request["preferred"] = asdict(plan.reading.preferred)
    return json.loads(json.dumps(request))


def _is_finished(folder: Path, request: Any, plan: Plan) -> bool:
    summary = read_summary(folder)
    if summary.get("partial"):
        return False
    earlier = summary.get("request") or {}
    # A setting that an earlier release lacked had its default.
    if earlier | {"settings": asdict(Settings()) | earlier.get("settings", {})} != request:
        refuse_to_overwrite(folder, "results of other settings or input")
        return False
    wanted = {VIDEO: plan.extras.video, BAG: plan.extras.bag}
    return all((folder / name).exists() for name in wanted if wanted[name])
