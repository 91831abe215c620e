"""The report's charts, as shapes for its template to draw in SVG."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from planet_tracker_ros.evaluation.switches import Switch
from planet_tracker_ros.evaluation.tracked import Tracked
from planet_tracker_ros.palette import colour_of

WIDTH, LEFT, BOTTOM, MARGIN = 560, 46, 24, 12
MOST_POINTS, MOST_LABELS = 300, 80  # of one line, and of one chart
GAP = 3  # frames without a box that break a line


class Stroke(NamedTuple):
    path: str
    colour: str
    width: float
    title: str


class Label(NamedTuple):
    at: np.ndarray
    text: str
    colour: str = ""


@dataclass
class Chart:
    title: str
    height: int
    low: np.ndarray  # the values at the bottom left, and at the top right
    high: np.ndarray
    strokes: list[Stroke] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    marks: list[Label] = field(default_factory=list)  # switches

    def pixels(self, points: np.ndarray) -> np.ndarray:
        origin = np.array([LEFT, self.height - BOTTOM])
        extent = np.array([WIDTH - MARGIN, MARGIN]) - origin
        return (origin + (points - self.low) / (self.high - self.low) * extent).round(1)

    def ticks(self, axis: int) -> list[tuple[float, str]]:
        low, high = sorted([self.low[axis], self.high[axis]])
        rough = (high - low) / 6
        step = min(
            s for s in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if s >= rough
        )
        values = step * np.arange(np.ceil(low / step), high / step) + 0.0
        return [(self.pixels(np.full(2, value))[axis], f"{value:.9g}") for value in values]

    def draw(self, parts: Sequence[np.ndarray], colour: str, width: float, title: str) -> None:
        thinned = (np.vstack([p[:: 1 + len(p) // MOST_POINTS], p[-1:]]) for p in parts)
        path = "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in self.pixels(p)) for p in thinned)
        self.strokes.append(Stroke(path, colour, width, title))


def ink(identity: float) -> str:
    """The video's hue, dark enough for a white page."""
    return f"hsl({360 * colorsys.rgb_to_hsv(*colour_of(int(identity)))[0]:.0f} 70% 42%)"


def map_chart(tracked: Tracked, switches: list[Switch]) -> Chart:
    """From above where there are world positions, and otherwise the boxes' feet in the image."""
    rows, points, route = tracked.rows, tracked.places[:, :2], tracked.frames[:, 2:]
    route, known = route[np.isfinite(route[:, 0])], np.isfinite(points[:, 0])
    if in_world := known.any():
        rows, points = rows[known], points[known]
    else:
        points, route = rows[:, 2:4] + rows[:, 4:6] * [0.5, 1], route[:0]
    everything = np.vstack([points, route])
    shape = np.array([WIDTH - LEFT - MARGIN, 380 - BOTTOM - MARGIN])
    low, high = everything.min(0), everything.max(0)
    half = (
        shape
        * max(((high - low) / shape).max() * 0.55, 1 / shape.max())
        * [1, 1 if in_world else -1]
    )
    title = (
        "From above, in metres"
        if in_world
        else "In the image, in pixels: there are no world positions"
    )
    chart = Chart(title, 380, (low + high) / 2 - half, (low + high) / 2 + half)
    if len(route):
        chart.draw([route], "var(--ink)", 4, "the camera")
        chart.labels.append(Label(chart.pixels(route[-1]), "camera"))
    for identity, mine, title in _identities(rows, tracked):
        chart.draw(np.split(points[mine], _breaks(rows[mine, 0])), ink(identity), 2, title)
        if len(chart.labels) < MOST_LABELS:
            chart.labels.append(
                Label(chart.pixels(points[mine[-1]]), f"{identity:.0f}", ink(identity))
            )
    for switch in switches:
        for point in points[(rows[:, :2] == switch.after[:2]).all(1)]:
            chart.marks.append(Label(chart.pixels(point), describe(switch)))
    return chart


def timeline_chart(tracked: Tracked, switches: list[Switch], frames: np.ndarray) -> Chart:
    """A row for each identity, drawn while it is visible."""
    rows, identities = tracked.rows, np.unique(tracked.rows[:, 1])
    height = int(np.clip(11 * len(identities) + 50, 100, 900))
    chart = Chart(
        "Identities by frame",
        height,
        np.array([frames[0] - 1, len(identities)]),
        np.array([frames[1] + 1, -1]),
    )
    pitch = (height - BOTTOM - MARGIN) / (len(identities) + 1)
    for row, (identity, mine, title) in enumerate(_identities(rows, tracked)):
        spans = np.split(rows[mine, 0], _breaks(rows[mine, 0]))
        chart.draw(
            [np.array([[s[0], row], [s[-1], row]]) for s in spans],
            ink(identity),
            min(7, max(0.7 * pitch, 1)),
            title,
        )
        if row % int(np.ceil(10 / pitch)) == 0:
            y = chart.pixels(np.array([0, row]))[1]
            chart.labels.append(Label(np.array([8, y + 8]), f"{identity:.0f}", ink(identity)))
    for switch in switches:
        place = np.array([switch.after[0], np.searchsorted(identities, switch.after[1])])
        chart.marks.append(Label(chart.pixels(place), describe(switch)))
    return chart


def latency_chart(latency: np.ndarray, frames: np.ndarray) -> Chart:
    """Where frames outnumber the chart's columns, each column shows its slowest."""
    median, p95, longest = np.percentile(latency[:, 1], [50, 95, 100])
    title = f"Latency: median {median:.1f} ms, 95% within {p95:.1f} ms, longest {longest:.1f} ms"
    chart = Chart(
        title, 140, np.array([frames[0] - 1, 0]), np.array([frames[1] + 1, 1.1 * longest + 1])
    )
    columns = np.array_split(latency, min(len(latency), MOST_POINTS - 1))
    chart.draw(
        [np.array([column[column[:, 1].argmax()] for column in columns])],
        "var(--accent)",
        1.2,
        title,
    )
    return chart


def describe(switch: Switch) -> str:
    return f"frame {switch.after[0]:.0f}: {switch.before[1]:.0f} becomes {switch.after[1]:.0f}"


def _identities(rows: np.ndarray, tracked: Tracked) -> list[tuple[float, np.ndarray, str]]:
    """Each one's number, its rows in order of time, and its name."""
    classes = dict(zip(tracked.rows[:, 1], tracked.classes, strict=True))
    order = np.lexsort(rows[:, :2].T)
    groups = np.split(order, np.flatnonzero(np.diff(rows[order, 1])) + 1)
    return [(n := rows[mine[0], 1], mine, f"{classes[n]} {n:.0f}") for mine in groups]


def _breaks(frames: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(frames) > GAP) + 1
