"""Tracks and scores one sequence."""

import logging
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.positions import Matches, match_centres
from planet_tracker_ros.evaluation.runs import make_runs, open_sequence, read_run
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.replay.recording import Span

if TYPE_CHECKING:
    from planet_tracker_ros.evaluation.scores import Counts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Verdict:
    """On one run. Without ground truth it has no counts."""

    ends: tuple[int, int]  # the first and the last frame that count
    identities: int
    milliseconds: list[float]
    counts: dict[str, "Counts"] = field(default_factory=dict)
    matches: Matches | None = None
    rules: str = ""


def judge(plan: Plan, sequence: Sequence) -> dict[str, Verdict]:
    truth = read_truth(sequence.truth, plan.rules) if sequence.truth else None
    if truth:
        from planet_tracker_ros.evaluation.scores import count  # it may be missing: fail early
    make_runs(sequence, plan)
    verdicts, ends = {}, _ends(sequence, plan)
    truth = truth.between(*ends) if truth else None
    for name in [*plan.variants, *plan.given]:
        tracked = read_run(sequence, name, plan).between(*ends)
        basics = ends, len(set(tracked.rows[:, 1])), tracked.latency[:, 1].tolist()
        if truth:
            verdicts[name] = Verdict(
                *basics, count(truth, tracked), match_centres(truth, tracked), truth.rules
            )
            _mind_classes(sequence, tracked, truth.rules)
        else:
            verdicts[name] = Verdict(*basics)
    return verdicts


def _ends(sequence: Sequence, plan: Plan) -> tuple[int, int]:
    if plan.reading.span == Span():
        return 1, 2**62
    if not (numbers := open_sequence(sequence, plan).stamps()):
        raise TrackerError("no image lies between --start and --end")
    return min(numbers), max(numbers)


def _mind_classes(sequence: Sequence, tracked: Tracked, rules: str) -> None:
    if rules != "kitti" and len(names := sorted(set(tracked.classes))) > 1:
        advice = "if the labels cover only some, give --set classes=..."
        logger.warning(
            "%s: tracks of %s were all scored; %s", sequence.name, ", ".join(names), advice
        )
