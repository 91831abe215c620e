"""From sequences to scores.json, report.html and, after a sweep, best.yaml."""

import logging
from dataclasses import asdict, replace
from functools import partial

from planet_tracker_ros.evaluation.judging import Verdict, judge
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.report.page import render_page
from planet_tracker_ros.evaluation.report.panels import draw_panels
from planet_tracker_ros.evaluation.report_files import (
    BEST,
    REPORT,
    check_report,
    parameter_file,
    write_report,
)
from planet_tracker_ros.evaluation.runs import given_files
from planet_tracker_ros.evaluation.scoreboard import Scoreboard
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.workers import Failure, Workers

MOST_DRAWN = 3  # of a sweep's runs
logger = logging.getLogger(__name__)


def evaluate(
    sequences: list[Sequence], plan: Plan, workers: Workers
) -> tuple[Scoreboard, dict[str, str]]:
    """Also return why each sequence that failed did."""
    given = [file for sequence in sequences for file in given_files(sequence, plan)]
    plan = replace(plan, extras=replace(plan.extras, inputs=(*plan.extras.inputs, *given)))
    check_report(plan.out, [REPORT, *[BEST] * (len(plan.variants) > 1)], plan.extras.inputs)
    verdicts: dict[str, dict[str, Verdict]] = {}
    failures = {}
    outcomes = workers(partial(judge, plan), sequences)
    for number, (sequence, outcome) in enumerate(zip(sequences, outcomes, strict=True), 1):
        if isinstance(outcome, Failure):
            failures[sequence.name] = outcome.cause
        else:
            verdicts[sequence.name] = outcome
        if not plan.alone:
            state = failures.get(sequence.name, "done")
            logger.info("%d/%d %s: %s", number, len(sequences), sequence.name, state)
    board = Scoreboard(verdicts)
    if not verdicts:
        return board, failures

    ranked = board.ranked(list(plan.variants))
    drawn = [*ranked[:MOST_DRAWN], *plan.given]
    judged = [
        (s, {run: verdicts[s.name][run] for run in drawn}) for s in sequences if s.name in verdicts
    ]
    panels = dict(zip(verdicts, workers(partial(draw_panels, plan), judged), strict=True))
    firsts = {name: next(iter(runs.values())) for name, runs in verdicts.items()}
    scores = {
        "sequences": [asdict(line) for line in board.lines],
        "combined": [asdict(line) for line in board.combined],
        "rules": {name: first.rules for name, first in firsts.items()},
        "frames": {
            name: {"first": first.frames[0], "last": first.frames[-1], "step": first.frames.step}
            for name, first in firsts.items()
            if first.rules
        },
        "failures": failures,
        "settings": {name: asdict(settings) for name, settings in plan.variants.items()},
    }
    texts = {REPORT: render_page(board, panels, failures)}
    if len(ranked) > 1 and board.combined:
        texts[BEST] = parameter_file(asdict(plan.variants[ranked[0]]))
    write_report(plan.out, scores, texts, plan.extras.inputs)
    if BEST in texts:
        logger.info("the best is %s, written to %s", ranked[0], plan.out / BEST)
    return board, failures
