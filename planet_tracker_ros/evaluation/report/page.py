"""Fills in the report's template, which escapes every name."""

from pathlib import Path

import jinja2

from planet_tracker_ros.evaluation.report import charts
from planet_tracker_ros.evaluation.report.panels import Panel
from planet_tracker_ros.evaluation.scoreboard import COMBINED, HEADINGS, Line, Scoreboard
from planet_tracker_ros.evaluation.workers import Failure

LOWER_IS_BETTER = ("switches", "metres", "milliseconds")


def render_page(
    board: Scoreboard, panels: dict[str, list[Panel] | Failure], failures: dict[str, str]
) -> str:
    def leads(line: Line, name: str) -> bool:
        rivals = [
            o.scores[name] for o in board.shown if o.subject == line.subject and name in o.scores
        ]
        best = (min if name in LOWER_IS_BETTER else max)(rivals, default=None)
        shown = {format(rival, HEADINGS[name][1]) for rival in rivals}
        return name != "identities" and len(shown) > 1 and line.scores.get(name) == best

    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text(encoding="utf-8"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return template.render(
        board=board,
        headings=HEADINGS,
        combined=COMBINED,
        leads=leads,
        frame=charts,
        panels={name: each for name, each in panels.items() if not isinstance(each, Failure)},
        failures=failures
        | {n: f"no pictures: {p.cause}" for n, p in panels.items() if isinstance(p, Failure)},
    )
