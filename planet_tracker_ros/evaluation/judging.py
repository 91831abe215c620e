"""Tracks and scores one sequence."""

import logging
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.classes import unscored_classes
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.positions import Matches, match_centres
from planet_tracker_ros.evaluation.runs import make_runs, open_sequence, read_run
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.evaluation.truth import NAMES, Truth, labelled_frames, read_truth
from planet_tracker_ros.replay.recording import Span

if TYPE_CHECKING:
    from planet_tracker_ros.evaluation.scores import Counts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Verdict:
    """On one run. Without ground truth it has no counts."""

    frames: range  # those that count
    identities: int
    milliseconds: list[float]
    counts: dict[str, "Counts"] = field(default_factory=dict)
    matches: Matches | None = None
    rules: str = ""
    note: str = ""  # what the labels leave out of the scores


def judge(plan: Plan, sequence: Sequence) -> dict[str, Verdict]:
    sequence = replace(sequence, rules=plan.rules)
    frames, truth, note = _asked_frames(sequence, plan), None, ""
    if sequence.truth:
        from planet_tracker_ros.evaluation.scores import count  # it may be missing: fail early

        truth, frames, note = _truth_within(frames, sequence, plan)
    make_runs(sequence, plan)
    verdicts = {}
    for name in [*plan.variants, *plan.given]:
        tracked = read_run(sequence, name, plan).within(frames)
        basics = frames, len(set(tracked.rows[:, 1])), tracked.latency[:, 1].tolist()
        if truth:
            verdicts[name] = Verdict(
                *basics, count(truth, tracked), match_centres(truth, tracked), truth.rules, note
            )
            _mind_classes(sequence, tracked, truth)
        else:
            verdicts[name] = Verdict(*basics)
    return verdicts


def _asked_frames(sequence: Sequence, plan: Plan) -> range:
    if plan.reading.span == Span():
        return range(1, 2**62)
    if not (numbers := open_sequence(sequence, plan).stamps()):
        raise TrackerError("no image lies between --start and --end")
    return range(min(numbers), max(numbers) + 1)


def _truth_within(asked: range, sequence: Sequence, plan: Plan) -> tuple[Truth, range, str]:
    """Also the frames that are asked for and labelled, and a note if those may not be all."""
    assert sequence.truth
    truth = read_truth(sequence.truth, plan.rules)
    length = sequence.check_labels(truth.rows[:, 0], plan.reading)
    labelled = labelled_frames(truth.rows[:, 0])
    stop = min(asked.stop, length + 1) if length else asked.stop
    frames = labelled[bisect_left(labelled, asked.start) : bisect_left(labelled, stop)]
    if not frames:
        raise TrackerError(f"{sequence.truth} labels none of the frames that are asked for")
    truth = truth.within(frames).narrowed_to(plan.settings.class_names)
    if truth.names and not truth.counted_names:
        raise TrackerError(f"{sequence.truth}: no box that counts has a class of {NAMES}")
    if length and frames == range(asked.start, stop):
        runs_on = labelled[-1] > length and asked.stop > stop
        return truth, frames, f"the labels go on after the last of {length} images" * runs_on
    step = f", in steps of {frames.step}," * (frames.step > 1)
    note = f"frames {frames[0]} to {frames[-1]}{step} are scored, since the labels cover no more"
    return truth, frames, note


def _mind_classes(sequence: Sequence, tracked: Tracked, truth: Truth) -> None:
    if truth.rules == "cvat":
        if names := unscored_classes(tracked, truth):
            logger.warning(
                "%s: tracks of %s are not scored; the labels that are scored are of %s",
                *(sequence.name, ", ".join(names), ", ".join(truth.counted_names)),
            )
    elif truth.rules != "kitti" and len(names := sorted(set(tracked.classes))) > 1:
        advice = "if the labels cover only some, give --set classes=..."
        logger.warning(
            "%s: tracks of %s were all scored; %s", sequence.name, ", ".join(names), advice
        )
