"""Every run's scores on every sequence, and on all of them together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from planet_tracker_ros.evaluation.judging import Verdict
from planet_tracker_ros.evaluation.positions import position_scores

COMBINED = "all sequences"
# Each score's heading and format.
HEADINGS = {
    **{name: (name, ".1f") for name in ("HOTA", "DetA", "AssA", "IDF1", "MOTA")},
    "switches": ("Switches", "d"),
    "metres": ("Error (m)", ".2f"),
    "identities": ("Identities", "d"),
    "milliseconds": ("Latency (ms)", ".1f"),
}


@dataclass(frozen=True)
class Line:
    sequence: str
    kind: str  # the class, where a benchmark scores several
    run: str
    scores: dict[str, float]

    @property
    def subject(self) -> str:
        return f"{self.sequence} ({self.kind})" if self.kind else self.sequence

    def cells(self, names: Sequence[str]) -> list[str]:
        return [format(self.scores[n], HEADINGS[n][1]) if n in self.scores else "-" for n in names]


class Scoreboard:
    def __init__(self, verdicts: dict[str, dict[str, Verdict]]) -> None:
        """By sequence, then by run."""
        runs = list(next(iter(verdicts.values()), {}))
        self.lines = [
            line
            for name, each in verdicts.items()
            for run in runs
            for line in _lines(name, run, [each[run]])
        ]
        scored = {
            run: [each[run] for each in verdicts.values() if each[run].counts] for run in runs
        }
        self.combined = [
            line for run in runs if scored[run] for line in _lines(COMBINED, run, scored[run])
        ]
        firsts = {name: each[runs[0]] for name, each in verdicts.items()}
        self.notes = [f"{name}: {first.note}" for name, first in firsts.items() if first.note]
        self.shown = self.lines + self.combined * (len(verdicts) > 1)
        self.columns = [
            name for name in HEADINGS if any(name in line.scores for line in self.lines)
        ]

    def ranked(self, runs: Sequence[str]) -> list[str]:
        """By HOTA, the best first."""

        def hota(run: str) -> float:
            return float(
                np.mean([line.scores["HOTA"] for line in self.combined if line.run == run] or 0)
            )

        return sorted(runs, key=hota, reverse=True)

    def __str__(self) -> str:
        rows = [["Sequence", "Run", *(HEADINGS[name][0] for name in self.columns)]]
        rows += [[line.subject, line.run, *line.cells(self.columns)] for line in self.shown]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = (
            "  ".join(f"{cell:{'<' if i < 2 else '>'}{widths[i]}}" for i, cell in enumerate(row))
            for row in rows
        )
        return "\n".join([*table, *self.notes])


def _lines(sequence: str, run: str, verdicts: list[Verdict]) -> list[Line]:
    common: dict[str, float] = {"identities": sum(verdict.identities for verdict in verdicts)}
    if milliseconds := [each for verdict in verdicts for each in verdict.milliseconds]:
        common["milliseconds"] = float(np.median(milliseconds))
    if not (kinds := sorted({kind for verdict in verdicts for kind in verdict.counts})):
        return [Line(sequence, "", run, common)]
    from planet_tracker_ros.evaluation.scores import tracking_scores

    common |= position_scores([verdict.matches for verdict in verdicts if verdict.matches])
    return [
        Line(
            sequence,
            kind,
            run,
            tracking_scores([v.counts[kind] for v in verdicts if kind in v.counts]) | common,
        )
        for kind in kinds
    ]
