"""Makes or finds each run's tracks for one sequence."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from planet_tracker_ros.bags.files import is_bag, storage_files
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.recorded import read_recorded
from planet_tracker_ros.evaluation.request import describe_request, is_same_request
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.tracked import Tracked, read_tracked
from planet_tracker_ros.proposals.remembered import Remembered
from planet_tracker_ros.replay.input_files import recording_files, settings_files
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.replay.recording import Recording
from planet_tracker_ros.replay.run import track_recording
from planet_tracker_ros.results.folder import check_folder
from planet_tracker_ros.results.summary import BAG, VIDEO, read_summary, results_in
from planet_tracker_ros.results.tables import TABLES
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import Tracker, load_tracker
from planet_tracker_ros.writing import digest_of

# Variants that agree in these can share their networks and their detections.
LOADED = (
    *("model", "detector", "detector_megapixels", "detector_tiles", "detector_midpoint", "classes"),
    *("depth_model", "depth_model_fov", "runtime", "device", "precision"),
)
logger = logging.getLogger(__name__)


def make_runs(sequence: Sequence, plan: Plan) -> None:
    """Track what an earlier evaluation has not finished from this input and with this code."""
    if not plan.variants:
        return
    loaded: Tracker | None = None
    loaded_for = ""
    recorded = recording_files(sequence.source) if sequence.source else []
    digests = [digest_of(file) for file in recorded]
    for name, asked in sorted(plan.variants.items(), key=lambda item: _loaded(item[1])):
        settings, folder = settings_for(sequence, asked), folder_of(sequence, name, plan)
        request = describe_request(sequence, asked, settings, plan.reading, digests)
        inputs = (*plan.extras.inputs, *recorded, *settings_files(settings))
        extras = replace(plan.extras, overwrite=True, inputs=inputs)
        if not plan.extras.overwrite and (summary := read_summary(folder)):
            if not is_same_request(summary.get("request", {}), request, settings, plan.reading):
                raise TrackerError(
                    f"{folder} already holds results of other settings or input: "
                    "give --overwrite, or another --out"
                )
            kept = {path.name for path in results_in(folder)}
            extras = replace(extras, video=extras.video or VIDEO in kept)
            extras = replace(extras, bag=extras.bag or BAG in kept)
            is_current = summary["request"].get("digest") == request["digest"]
            if is_current and not summary["partial"] and kept.issuperset(extras.names):
                logger.info("%s is finished", folder)
                continue
        check_folder(folder, extras)
        recording = open_sequence(sequence, plan, settings)
        if not loaded or loaded_for != _loaded(asked):
            loaded = _load_for(sequence, replace(settings, classes=asked.classes))
            loaded_for = _loaded(asked)
            if len(plan.variants) > 1 and settings.detector not in ("topic", "none"):
                loaded.detector = Remembered(loaded.detector)
        settings = replace(settings, classes=loaded.settings.classes)
        tracker = Tracker(settings, loaded.engine, loaded.detector, loaded.depth_model)
        track_recording(recording, tracker, folder, extras, plan.alone, request)


def given_files(sequence: Sequence, plan: Plan) -> list[Path]:
    """What scoring reads, but for our own runs: the labels, and the tracks that the user gave."""
    files = sequence.label_files
    for root in plan.given.values():
        for path in _places(sequence, root, plan.alone):
            files += storage_files(path) or [path, *(path / name for name in TABLES)]
    return [file for file in files if file.is_file()]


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


def _load_for(sequence: Sequence, settings: Settings) -> Tracker:
    """Without `classes`, it tracks those of the labels that its detector knows."""
    tracker = load_tracker(settings)
    if settings.classes or settings.detector == "topic":  # another node's names are not known yet
        return tracker
    wanted, known = sequence.benchmark_classes, []
    for name in filter(None, wanted.split(",")):
        try:
            tracker.configure(replace(settings, classes=name))
            known.append(name)
        except TrackerError:
            logger.warning("%s: the detector has no class %r", sequence.name, name)
    tracker.configure(settings)
    with suppress(TrackerError):
        tracker.configure(replace(settings, classes=",".join(known) or sequence.layout_classes))
    return tracker
