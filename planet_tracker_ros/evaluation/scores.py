"""TrackEval's scores, under each benchmark's own rules."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.evaluation.switches import Switch, find_switches
from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.evaluation.truth import Truth

try:
    from trackeval import datasets, metrics
    from trackeval.utils import TrackEvalException
except ImportError as error:
    # Its own requirements would replace ROS's NumPy and our OpenCV.
    command = "pip install matplotlib pycocotools tabulate && pip install --no-deps trackeval"
    raise TrackerError(f"scoring needs TrackEval ({first_line(error)}): {command}") from error

QUIET = {"PRINT_CONFIG": False}
# Each of KITTI's classes, and the names that count as it. A box without a class counts as both.
KITTI_CLASSES = {"car": ("car", "object"), "pedestrian": ("person", "pedestrian", "object")}


class Counts(NamedTuple):
    """For one class in one sequence."""

    metrics: list[dict[str, Any]]  # TrackEval's, which it can combine
    switches: list[Switch]


def count(truth: Truth, tracked: Tracked) -> dict[str, Counts]:
    """By class, or under "" for a benchmark with one. TrackEval reads clean copies of the files."""
    length = int(max(truth.rows[:, 0].max(initial=1), tracked.rows[:, 0].max(initial=1)))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        common = {
            "GT_FOLDER": scratch,
            "TRACKERS_FOLDER": scratch,
            "TRACKERS_TO_EVAL": [""],
            "TRACKER_SUB_FOLDER": "",
        }
        try:
            if truth.rules != "kitti":
                own = _mot_files(folder, truth, tracked, length)
                return {
                    "": _count(
                        datasets.MotChallenge2DBox(QUIET | common | own), "pedestrian", tracked
                    )
                }
            found, present = {}, {row[2].lower() for row in truth.kitti_rows}
            for name in (name for name in KITTI_CLASSES if name in present):
                _kitti_files(folder, truth, tracked, length, name)
                found[name] = _count(datasets.Kitti2DBox(QUIET | common), name, tracked)
            return found
        except TrackEvalException as error:
            raise TrackerError(f"TrackEval: {first_line(error)}") from error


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


def _count(dataset: Any, name: str, tracked: Tracked) -> Counts:
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("", "tracks"), name)
    return Counts(
        [metric.eval_sequence(data) for metric in _metrics()], find_switches(data, tracked.rows)
    )


def _numbered(tracked: Tracked) -> np.ndarray:
    """No metric here reads the confidence, so it carries each row's index through TrackEval."""
    return np.column_stack([tracked.rows, np.arange(len(tracked.rows))])


def _mot_files(folder: Path, truth: Truth, tracked: Tracked, length: int) -> dict[str, Any]:
    for name, rows in (("gt.txt", truth.rows), ("tracks.txt", _numbered(tracked))):
        np.savetxt(folder / name, rows, fmt="%.17g", delimiter=",")
    return {
        "BENCHMARK": truth.rules.upper(),
        "SKIP_SPLIT_FOL": True,
        "GT_LOC_FORMAT": "{gt_folder}/gt.txt",
        "SEQ_INFO": {"tracks": length},
    }


def _kitti_files(folder: Path, truth: Truth, tracked: Tracked, length: int, name: str) -> None:
    (folder / "label_02").mkdir(exist_ok=True)
    (folder / "label_02" / "tracks.txt").write_text(
        "".join(" ".join(row) + "\n" for row in truth.kitti_rows)
    )
    (folder / "evaluate_tracking.seqmap.training").write_text(f"tracks empty 000000 {length:06}\n")
    lines = (
        f"{frame - 1:.0f} {identity:.0f} {name} -1 -1 -10 {x - 1} {y - 1} {x - 1 + w} {y - 1 + h}"
        f"{' -1' * 7} {index}\n"
        for (frame, identity, x, y, w, h, index), kind in zip(
            _numbered(tracked), tracked.classes, strict=True
        )
        if kind.lower() in KITTI_CLASSES[name]
    )
    (folder / "tracks.txt").write_text("".join(lines))
