"""The identity that the node follows, and whether it is lost."""

from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.messages.stamps import seconds_of

MAX_ABSENCE = 1.0  # seconds; a shorter one is an ordinary occlusion


class Target:
    def __init__(self, identity: int = 0, selected_at: float = 0.0) -> None:
        self.identity = identity
        self.published_at = selected_at
        self.lost = False

    def check(self, outputs: Outputs) -> str:
        """Why ~/target has fallen silent, if it has."""
        if not self.identity:
            return ""
        now = seconds_of(outputs)
        if any(track.id == self.identity for track, _ in outputs.measured):
            self.published_at = now
            self.lost = False
        elif not 0 <= now - self.published_at <= MAX_ABSENCE:
            self.lost = True
        if not self.lost:
            return ""
        seen = any(track.id == self.identity and track.visible for track in outputs.result.tracks)
        cause = "has no position" if seen else "is not seen"
        return f"the target is lost: track {self.identity} {cause}"
