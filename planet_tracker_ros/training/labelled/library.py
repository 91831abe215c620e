"""Everything that a user's inputs hold, under one list of classes."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.sequences import Sequence, find_sequences
from planet_tracker_ros.evaluation.truth import check_frames
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.labels.boxes import IGNORED, read_labels
from planet_tracker_ros.labels.lifting import lift, sole_name
from planet_tracker_ros.replay.footage import ImageFolder
from planet_tracker_ros.replay.input_files import recording_files
from planet_tracker_ros.replay.inputs import Reading, open_recording
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.text_files import read_text
from planet_tracker_ros.training.labelled.footage import Footage, sequence_footage, still_footage
from planet_tracker_ros.training.team import Team
from planet_tracker_ros.writing import digest_of

HELD_OUT, MOST_HELD_OUT = 0.1, 300  # share of each sequence, and frames of all
SOURCES = "sources.txt"  # in a prepared sequence: the digests of the files that it was made from
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Library:
    classes: list[str]
    training: list[Footage]
    validation: list[Footage]


def read_library(
    inputs: list[Path],
    validation: list[Path],
    settings: Settings,
    reading: Reading,
    folder: Path,
    team: Team,
) -> Library:
    """What is not yet labelled images is first written to `folder`, by the first process."""
    if not team.leads:
        team.leaders(None)
    training, checking = (
        [
            f
            for n, path in enumerate(paths, 1)
            for f in _footage(path, settings, how, folder / f"{role}{n}")
        ]
        for role, paths, how in (
            ("input", inputs, reading),
            ("validation", validation, replace(reading, span=Reading().span)),
        )
    )
    if team.leads:
        team.leaders(None)
    present = {
        f.labels.names[label] for f in training for label in set(f.labels.classes) - {IGNORED}
    }
    for name in set(settings.class_names) - present:
        raise TrackerError(
            f"no box has the class {name!r}; there are {', '.join(sorted(present)) or 'none'}"
        )
    if not (classes := settings.class_names or sorted(present)):
        raise TrackerError("the inputs hold no labelled box")
    training, checking = (
        [_relabelled(each, classes) for each in part] for part in (training, checking)
    )
    if not checking:
        training, checking = _split(training)
    logger.info("%d frames of %s", sum(len(each.images) for each in training), ", ".join(classes))
    return Library(classes, training, checking)


def _footage(path: Path, settings: Settings, reading: Reading, folder: Path) -> Iterator[Footage]:
    if (path / "instances.json").is_file():
        yield from still_footage(path)
        return
    for sequence in find_sequences(path):
        if not _is_ready(sequence, settings, reading):
            sequence = _prepared(sequence, settings, reading, folder / sequence.name)
        assert sequence.source and sequence.truth
        images = open_recording(sequence.source, Settings(), Reading())
        assert isinstance(images, ImageFolder)
        labels = read_labels(sequence.truth, sole_name(settings))
        check_frames(sequence.truth, labels.rows[:, 0], images.length, may_run_on=True)
        labels = labels.take(labels.rows[:, 0] <= images.length)
        rate = reading.rig.rate or images.rate
        yield sequence_footage(images.paths, rate, labels, sequence.folder)


def _prepared(sequence: Sequence, settings: Settings, reading: Reading, folder: Path) -> Sequence:
    """Written as labelled images, unless an earlier run has done so from the same files."""
    files = recording_files(sequence.source) if sequence.source else []
    digests = "".join(f"{digest_of(file)}\n" for file in (*files, *sequence.label_files))
    if not folder.exists():
        lift(sequence, settings, reading, folder)
        with atomic_path(folder / SOURCES) as draft:
            draft.write_text(digests)
    elif (folder / SOURCES).exists() and read_text(folder / SOURCES) != digests:
        raise TrackerError(f"{folder} was made from other images or labels: choose another --out")
    (prepared,) = find_sequences(folder)
    return prepared


def _is_ready(sequence: Sequence, settings: Settings, reading: Reading) -> bool:
    """Labelled images, wanted whole and as they are."""
    if (
        not (sequence.truth and sequence.source)
        or reading.span != Reading().span
        or reading.rig.camera
    ):
        return False
    return isinstance(open_recording(sequence.source, settings, reading), ImageFolder)


def _relabelled(footage: Footage, classes: list[str]) -> Footage:
    """Boxes of other classes become background."""
    labels = footage.labels
    table = np.array(
        [classes.index(name) if name in classes else -2 for name in labels.names] + [IGNORED]
    )
    labels = replace(labels, classes=table[labels.classes], names=classes)
    return replace(footage, labels=labels.take(labels.classes >= IGNORED))


def _split(footage: list[Footage]) -> tuple[list[Footage], list[Footage]]:
    """Holds out the ends of sequences."""
    training, validation, room = [], [], MOST_HELD_OUT
    for each in footage:
        count = min(int(HELD_OUT * len(each.images)), room)
        room, end = room - count, len(each.images) - count
        training.append(replace(each, images=each.images[:end]))
        validation += [replace(each, first=end + 1)] * bool(count)
    return training, validation
