"""Writes a recording as a training sequence: MOTChallenge's layout, with any geometry."""

import logging
import tempfile
from collections.abc import Iterator
from collections.abc import Sequence as Many
from dataclasses import replace
from functools import reduce
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.runs import settings_for
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.tracked import read_tracked
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.frame import Addition, Frame
from planet_tracker_ros.geometry.boxes import from_mot
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.labels.boxes import IGNORED, Labels, read_labels
from planet_tracker_ros.labels.centres import Centres, write_centres
from planet_tracker_ros.labels.check_picture import draw_check
from planet_tracker_ros.labels.model_labels import model_labels
from planet_tracker_ros.labels.stillness import StillnessCheck
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.replay.run import peek, track_recording
from planet_tracker_ros.settings import AUTOMATIC, Settings
from planet_tracker_ros.tracker import Tracker, load_tracker
from planet_tracker_ros.tracker.view import View
from planet_tracker_ros.writing import check_empty

MOST_FRAMES_APART = 3  # between the detector's runs, for labels
logger = logging.getLogger(__name__)


def sole_name(settings: Settings) -> str:
    return settings.class_names[0] if len(settings.class_names) == 1 else "object"


def lift(
    sequence: Sequence,
    settings: Settings,
    reading: Reading,
    folder: Path,
    additions: Many[Addition] = (),
    needs_geometry: bool = False,
) -> np.ndarray | None:
    """Return the centres, or None without geometry. The folder appears whole, or not at all."""
    check_empty(folder)
    if not sequence.source:
        raise TrackerError(f"{sequence.folder} has labels and no images")
    # What the additions bring, the input itself need not have.
    plain = replace(settings, geometry="auto") if additions else settings
    recording = open_recording(sequence.source, plain, reading)
    if sequence.truth:
        labels = read_labels(sequence.truth, sole_name(settings))
        sequence.check_labels(labels.rows[:, 0], reading)
    else:
        labels = _model_labelled(sequence, plain, reading)
    tracker = load_tracker(replace(settings, detector="topic", runtime="torch", device="cpu"))
    frames = (reduce(lambda frame, add: add(frame), additions, each) for each in peek(recording)[1])
    with atomic_path(folder) as draft:
        for name in ("img1", "gt"):
            (draft / name).mkdir(parents=True)
        numbers, centres, stillness = _write_frames(frames, labels, tracker, draft)
        labels = labels.take(np.isin(labels.rows[:, 0], list(numbers)))
        labels.rows[:, 0] = [numbers[number] for number in labels.rows[:, 0]]
        labels.write(draft / "gt" / "gt.txt")
        origin = "given" if sequence.truth else "model-labelled"
        about = f"frameRate={recording.rate:.6g}\nseqLength={len(numbers)}\nlabels={origin}\n"
        (draft / "seqinfo.ini").write_text(f"[Sequence]\n{about}")
        if not centres.measured and needs_geometry:
            raise TrackerError(
                "no labelled frame has a calibration, a pose and geometry: it needs depth, a "
                "cloud, --da3, or --camera with geometry=ground or monocular"
            )
        if not centres.measured:
            return None
        if unplaced := stillness.unplaced():
            logger.warning(
                "%s: the camera moves and no pose says how, so the centres of %d of %d frames are "
                "invalid: it needs odometry in TF, or lift's --trajectory or --da3",
                *(sequence.name, len(unplaced), len(numbers)),
            )
        write_centres(table := centres.settle(unplaced), draft / "gt" / "centers.csv")
        route = np.array([pose.translation for *_, pose in centres.cameras.values()])
        draw_check(draft, labels, table, route)
        return table


def _write_frames(
    frames: Iterator[Frame], labels: Labels, tracker: Tracker, folder: Path
) -> tuple[dict[int, int], Centres, StillnessCheck]:
    """Return each frame's new number, and what was measured in them."""
    settings, engine = tracker.settings, tracker.engine
    numbers: dict[int, int] = {}
    centres, posed = Centres(engine, settings.max_range), False
    stillness = StillnessCheck()
    for frame in tqdm(frames, unit="frame", disable=None):
        number = numbers[frame.number] = len(numbers) + 1
        image = cv2.imencode(".jpg", frame.image[..., ::-1])[1]
        image.tofile(folder / "img1" / f"{number:06}.jpg")
        # The camera is taken to stand still and level, until a pose comes.
        if frame.pose and not posed:
            centres, posed = Centres(engine, settings.max_range), True
            stillness = StillnessCheck()
        frame = frame if posed else replace(frame, pose=LEVEL_CAMERA)
        view = View.of(frame, settings, engine, tracker.depth_model)
        if view.source != "none" and (pose := frame.world_pose):
            (folder / "points").mkdir(exist_ok=True)
            points = view.ranging.point_map().clip(-6e4, 6e4).astype(np.float16)
            np.savez(folder / "points" / f"{number:06}.npz", points=points, optics=view.optics)
            here = labels.rows[(labels.rows[:, 0] == frame.number) & (labels.classes != IGNORED)]
            boxes = from_mot(here[:, 2:], frame.size)
            centres.measure(number, frame.time, view, pose, here[:, 1], boxes)
            objects = from_mot(labels.rows[labels.rows[:, 0] == frame.number, 2:], frame.size)
            stillness.add(number, frame.image, pose, objects)
    return numbers, centres, stillness


def _model_labelled(sequence: Sequence, settings: Settings, reading: Reading) -> Labels:
    logger.info("%s has no labels, so the tracker labels it", sequence.name)
    assert sequence.source
    recording = open_recording(
        sequence.source, settings := settings_for(sequence, settings), reading
    )
    tracker = load_tracker(settings)
    if settings.detector_period == AUTOMATIC:
        period = min(tracker.detector_period, MOST_FRAMES_APART / recording.rate)
        tracker.configure(replace(settings, detector_period=period))
    with tempfile.TemporaryDirectory() as scratch:
        track_recording(recording, tracker, Path(scratch), progress=True)
        return model_labels(read_tracked(Path(scratch)), recording.rate)
