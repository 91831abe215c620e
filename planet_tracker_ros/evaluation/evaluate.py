"""From sequences to scores.json, report.html and, after a sweep, best.yaml."""

import json
import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path

import yaml

from planet_tracker_ros.evaluation.judging import Verdict, judge
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.report.page import render_page
from planet_tracker_ros.evaluation.report.panels import draw_panels
from planet_tracker_ros.evaluation.scoreboard import Scoreboard
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.workers import Failure, Workers
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.settings import Settings

FORMAT_VERSION = 1
MOST_DRAWN = 3  # of a sweep's runs
logger = logging.getLogger(__name__)


def evaluate(
    sequences: list[Sequence], plan: Plan, workers: Workers
) -> tuple[Scoreboard, dict[str, str]]:
    """Also return why each sequence that failed did."""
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
    scores = {
        "format_version": FORMAT_VERSION,
        "sequences": [asdict(line) for line in board.lines],
        "combined": [asdict(line) for line in board.combined],
        "rules": {name: next(iter(runs.values())).rules for name, runs in verdicts.items()},
        "failures": failures,
        "settings": {name: asdict(settings) for name, settings in plan.variants.items()},
    }
    _write(plan.out / "scores.json", json.dumps(scores, indent=2, ensure_ascii=False) + "\n")
    _write(plan.out / "report.html", render_page(board, panels, failures))
    if len(ranked) > 1 and board.combined:
        _write(plan.out / "best.yaml", _parameter_file(plan.variants[ranked[0]]))
        logger.info("the best is %s, written to %s", ranked[0], plan.out / "best.yaml")
    return board, failures


def _parameter_file(settings: Settings) -> str:
    """A det.txt is of no use to a live node, so it is left out."""
    values = asdict(settings)
    if settings.detector.lower().endswith((".txt", ".csv")):
        del values["detector"]
    return yaml.safe_dump({"/**": {"ros__parameters": values}}, sort_keys=False)


def _write(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
