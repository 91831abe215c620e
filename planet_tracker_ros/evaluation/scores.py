"""TrackEval's scores, under each benchmark's own rules."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.evaluation.classes import classes_of
from planet_tracker_ros.evaluation.switches import Switch, find_switches
from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.evaluation.truth import DISTRACTOR, KITTI_COUNTED, Truth, label_key

try:
    from trackeval import datasets, metrics
    from trackeval.utils import TrackEvalException
except ImportError as error:
    # Its own requirements would replace ROS's NumPy and our OpenCV.
    command = "pip install matplotlib pycocotools tabulate && pip install --no-deps trackeval"
    raise TrackerError(f"scoring needs TrackEval ({first_line(error)}): {command}") from error

QUIET = {"PRINT_CONFIG": False}


class Counts(NamedTuple):
    """For one class in one sequence."""

    metrics: list[dict[str, Any]]  # TrackEval's, which it can combine
    switches: list[Switch]


def count(truth: Truth, tracked: Tracked) -> dict[str, Counts]:
    """By class, or under "" for a benchmark with one. TrackEval reads clean copies of the files."""
    if truth.rules not in ("kitti", "cvat"):
        return {"": _count(truth, tracked, "pedestrian")}
    classes = classes_of(tracked, truth)
    if truth.rules == "kitti":
        present = {row[2].lower() for row in truth.kitti_rows}
        return {
            name: _count(truth, tracked.take(classes == label_key(name)), name)
            for name in KITTI_COUNTED
            if name in present
        }
    return {
        name: _count(_as_mot17(truth, name), tracked.take(classes == name), "pedestrian")
        for name in truth.counted_names
    }


def tracking_scores(counts: Sequence[Counts]) -> dict[str, float]:
    """Of one sequence, or of several combined as TrackEval combines them."""
    hota, clear, identity = (
        metric.combine_sequences({n: each.metrics[index] for n, each in enumerate(counts)})
        if len(counts) > 1
        else counts[0].metrics[index]
        for index, metric in enumerate(_metrics())
    )
    shares = {name: hota[name].mean() for name in ("HOTA", "DetA", "AssA")}
    shares |= {"IDF1": identity["IDF1"], "MOTA": clear["MOTA"]}
    return {
        **{name: 100 * float(share) for name, share in shares.items()},
        "switches": int(clear["IDSW"]),
    }


def _metrics() -> list[Any]:
    return [metrics.HOTA(), metrics.CLEAR(dict(QUIET)), metrics.Identity(dict(QUIET))]


def _as_mot17(truth: Truth, name: str) -> Truth:
    """One class is to be tracked, and the boxes that do not count are distractors."""
    counted = truth.rows[:, 6] != 0
    rows = truth.rows[~counted | (truth.rows[:, 7] == truth.names.index(name) + 1)]
    rows[:, 7] = np.where(rows[:, 6], 1, DISTRACTOR)
    return replace(truth, rules="mot17", rows=rows, names=[])


def _count(truth: Truth, tracked: Tracked, name: str) -> Counts:
    # TrackEval's memory grows with the highest frame and id, and no score depends on those.
    frames = np.union1d(truth.rows[:, 0], tracked.rows[:, 0])
    true_rows = _renumbered(truth.rows, frames)
    # No metric here reads the confidence, so it carries each row's index through TrackEval.
    rows = np.column_stack([_renumbered(tracked.rows, frames), np.arange(len(tracked.rows))])
    length = max(len(frames), 1)
    with tempfile.TemporaryDirectory() as scratch:
        config = QUIET | {
            "GT_FOLDER": scratch,
            "TRACKERS_FOLDER": scratch,
            "TRACKERS_TO_EVAL": [""],
            "TRACKER_SUB_FOLDER": "",
        }
        try:
            if truth.rules == "kitti":
                _kitti_files(Path(scratch), replace(truth, rows=true_rows), rows, length, name)
                dataset = datasets.Kitti2DBox(config)
            else:
                own = _mot_files(Path(scratch), replace(truth, rows=true_rows), rows, length)
                dataset = datasets.MotChallenge2DBox(config | own)
            data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("", "tracks"), name)
        except TrackEvalException as error:
            raise TrackerError(f"TrackEval: {first_line(error)}") from error
    return Counts(
        [metric.eval_sequence(data) for metric in _metrics()], find_switches(data, tracked.rows)
    )


def _renumbered(rows: np.ndarray, frames: np.ndarray) -> np.ndarray:
    identities = np.unique(rows[:, 1], return_inverse=True)[1]
    return np.column_stack([np.searchsorted(frames, rows[:, 0]) + 1, identities, rows[:, 2:]])


def _mot_files(folder: Path, truth: Truth, rows: np.ndarray, length: int) -> dict[str, Any]:
    for name, table in (("gt.txt", truth.rows), ("tracks.txt", rows)):
        np.savetxt(folder / name, table, fmt="%.17g", delimiter=",")
    return {
        # MOT15's rules are MOT17's with every box of class 1.
        "BENCHMARK": "MOT20" if truth.rules == "mot20" else "MOT17",
        "SKIP_SPLIT_FOL": True,
        "GT_LOC_FORMAT": "{gt_folder}/gt.txt",
        "SEQ_INFO": {"tracks": length},
    }


def _kitti_files(folder: Path, truth: Truth, rows: np.ndarray, length: int, name: str) -> None:
    labels = (
        f"{frame - 1:.0f} {' '.join(cells[1:])}\n"
        for frame, cells in zip(truth.rows[:, 0], truth.kitti_rows, strict=True)
    )
    (folder / "label_02").mkdir()
    (folder / "label_02" / "tracks.txt").write_text("".join(labels))
    (folder / "evaluate_tracking.seqmap.training").write_text(f"tracks empty 000000 {length:06}\n")
    lines = (
        f"{frame - 1:.0f} {identity:.0f} {name} -1 -1 -10 {x - 1} {y - 1} {x - 1 + w} {y - 1 + h}"
        f"{' -1' * 7} {index}\n"
        for frame, identity, x, y, w, h, index in rows
    )
    (folder / "tracks.txt").write_text("".join(lines))
