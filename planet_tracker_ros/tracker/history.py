"""The recent past, to which the tracker returns when a detector answers late."""

from typing import Any, NamedTuple

from planet_tracker_ros.runtime.engine import Encoded
from planet_tracker_ros.tracker.state import State
from planet_tracker_ros.tracker.view import View

MOST_FRAMES = 40
TOLERANCE = 0.1  # seconds between an answer and the frame that may stand in for its own
LONGEST_HOP = 0.3  # seconds, on the way back to the present


class Moment(NamedTuple):
    stamp: float
    view: View
    encoded: Encoded
    faults: dict[str, str]  # in its inputs, by subject
    is_repeat: bool  # its picture is an earlier one


class History:
    """Since the last frame that had proposals."""

    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self.states: list[State] = []  # each from before a frame

    def add(self, moment: Moment, state: State | None) -> None:
        """Without the state from before it, a frame is only a stop on the way back."""
        if not self.moments or moment.stamp > self.moments[-1].stamp:
            _append(self.moments, moment)
        if state:
            _append(self.states, state.copy())

    def forget_until(self, stamp: float) -> None:
        self.moments = [moment for moment in self.moments if moment.stamp > stamp]
        self.states.clear()

    def rewind(self, time: float, now: float) -> tuple[State, list[Moment]] | None:
        """The state before the frame at `time`, then that frame and enough of the later ones."""
        path = sorted(self.moments, key=lambda moment: abs(moment.stamp - time))[:1]
        if not path or abs(path[0].stamp - time) > TOLERANCE:
            return None
        first = path[0].stamp
        earlier = [state for state in self.states if state.stamp is None or state.stamp < first]
        if not earlier:
            return None
        following = [moment.stamp for moment in self.moments[1:]] + [now]
        for moment, after in zip(self.moments, following, strict=True):
            if moment.stamp > first and after - path[-1].stamp > LONGEST_HOP:
                path.append(moment)
        return earlier[-1], path


def _append(entries: list[Any], entry: Any) -> None:
    """The older half is thinned. The first entry stays, for a detector that is very slow."""
    entries.append(entry)
    if len(entries) > MOST_FRAMES:
        del entries[1 : MOST_FRAMES // 2 : 2]
