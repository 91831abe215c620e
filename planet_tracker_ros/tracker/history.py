"""The recent past, to which the tracker returns when a detector answers late."""

from collections import deque

from planet_tracker_ros.tracker.state import State
from planet_tracker_ros.tracker.view import View

MOST_FRAMES = 60
TOLERANCE = 0.1  # seconds between an answer and the frame that may stand in for its own
LONGEST_HOP = 0.15  # seconds, on the way back to the present


class History:
    """Since the last frame that had proposals."""

    def __init__(self) -> None:
        self.views: deque[tuple[float, View]] = deque(maxlen=MOST_FRAMES)
        self.states: deque[tuple[float, State]] = deque(maxlen=MOST_FRAMES)  # before that frame

    def add(self, stamp: float, view: View, state: State) -> None:
        if not self.views or stamp > self.views[-1][0]:
            self.views.append((stamp, view))
        self.states.append((stamp, state.copy()))

    def forget_until(self, stamp: float) -> None:
        self.views = deque(((s, view) for s, view in self.views if s > stamp), MOST_FRAMES)
        self.states.clear()

    def rewind(self, time: float, now: float) -> tuple[State, list[tuple[float, View]]] | None:
        """The state before the frame at `time`, then that frame and enough of the later ones."""
        path = [min(self.views, key=lambda entry: abs(entry[0] - time))] if self.views else []
        if not path or abs(path[0][0] - time) > TOLERANCE:
            return None
        first = path[0][0]
        earlier = [state for _, state in self.states if state.stamp is None or state.stamp < first]
        if not earlier:
            return None
        following = [stamp for stamp, _ in self.views][1:] + [now]
        for entry, after in zip(self.views, following, strict=True):
            if entry[0] > first and after - path[-1][0] > LONGEST_HOP:
                path.append(entry)
        return earlier[-1], path
