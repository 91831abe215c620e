"""What the report shows of each run on one sequence."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from planet_tracker_ros.evaluation.judging import Verdict
from planet_tracker_ros.evaluation.plan import Plan
from planet_tracker_ros.evaluation.report import charts
from planet_tracker_ros.evaluation.report.thumbnails import thumbnails
from planet_tracker_ros.evaluation.runs import open_sequence, read_run
from planet_tracker_ros.evaluation.sequences import Sequence
from planet_tracker_ros.evaluation.switches import Switch
from planet_tracker_ros.evaluation.tracked import Tracked

MOST_SWITCHES = 200  # that are shown of one run


class Pictured(NamedTuple):
    caption: str
    images: list[str]


@dataclass(frozen=True)
class Panel:
    run: str
    rules: str
    map: charts.Chart | None
    timeline: charts.Chart | None
    latency: charts.Chart | None
    switches: list[Pictured]
    switch_count: int


def draw_panels(plan: Plan, judged: tuple[Sequence, dict[str, Verdict]]) -> list[Panel]:
    sequence, verdicts = judged
    runs = {name: read_run(sequence, name, plan).within(verdicts[name].frames) for name in verdicts}
    switches = {name: _switches(verdict) for name, verdict in verdicts.items()}
    rows = [
        row for found in switches.values() for switch in found[:MOST_SWITCHES] for row in switch
    ]
    images = thumbnails(open_sequence(sequence, plan), rows) if rows and sequence.source else {}
    numbers = np.concatenate(
        [part[:, 0] for run in runs.values() for part in (run.rows, run.latency)]
    )
    frames = np.array([numbers.min(), numbers.max()]) if len(numbers) else np.ones(2)
    return [_panel(n, verdicts[n].rules, runs[n], switches[n], frames, images) for n in verdicts]


def _switches(verdict: Verdict) -> list[Switch]:
    found = (switch for counts in verdict.counts.values() for switch in counts.switches)
    return sorted(found, key=lambda switch: switch.after[0])


def _panel(
    name: str,
    rules: str,
    run: Tracked,
    switches: list[Switch],
    frames: np.ndarray,
    images: dict[bytes, str],
) -> Panel:
    return Panel(
        name,
        rules,
        charts.map_chart(run, switches) if len(run.rows) else None,
        charts.timeline_chart(run, switches, frames) if len(run.rows) else None,
        charts.latency_chart(run.latency, frames) if len(run.latency) else None,
        [
            Pictured(
                charts.describe(switch),
                [images[r.tobytes()] for r in switch if r.tobytes() in images],
            )
            for switch in switches[:MOST_SWITCHES]
        ],
        len(switches),
    )
