"""A TF tree with tf2's rules: it interpolates, and never extrapolates."""

import bisect
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.pose import Pose, check_pose_values
from planet_tracker_ros.messages.stamps import seconds_of

KEPT_SECONDS = 10.0
RESTART_SECONDS = 1.0  # a stamp this far before the newest means that the clock restarted


class MissingTransform(TrackerError):
    pass


@dataclass
class Link:
    parent: str
    static: bool
    times: list[float] = field(default_factory=list)
    values: list[list[float]] = field(default_factory=list)

    def add(self, time: float, values: list[float]) -> None:
        if self.static or (self.times and time < self.times[-1] - RESTART_SECONDS):
            self.times, self.values = [], []
        index = bisect.bisect_left(self.times, time)
        if self.times[index : index + 1] != [time]:
            self.times.insert(index, time)
            self.values.insert(index, values)
        stale = bisect.bisect_left(self.times, self.times[-1] - KEPT_SECONDS)
        del self.times[:stale], self.values[:stale]

    def at(self, time: float, child: str) -> Pose:
        if self.static:
            return Pose.from_values(self.values[0])
        if not self.times[0] <= time <= self.times[-1]:
            lead = time - np.clip(time, self.times[0], self.times[-1])
            raise MissingTransform(
                f"TF from {self.parent} to {child} {'ends' if lead > 0 else 'starts'} "
                f"{abs(lead):.3f} s {'before' if lead > 0 else 'after'} the image's stamp"
            )
        after = bisect.bisect_left(self.times, time)
        end = Pose.from_values(self.values[after])
        if self.times[after] == time:
            return end
        share = (time - self.times[after - 1]) / (self.times[after] - self.times[after - 1])
        return Pose.from_values(self.values[after - 1]).towards(end, share)


class TransformTree:
    def __init__(self) -> None:
        self.links: dict[str, Link] = {}  # by child

    def add(self, message: Any, static: bool) -> None:
        """Take in one TransformStamped."""
        parent, child = message.header.frame_id.lstrip("/"), message.child_frame_id.lstrip("/")
        move, turn = message.transform.translation, message.transform.rotation
        values = [move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w]
        try:
            check_pose_values(values)
        except TrackerError as error:
            raise TrackerError(f"TF from {parent} to {child} is refused: {error}") from error
        link = self.links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            link = self.links[child] = Link(parent, static)
        link.add(seconds_of(message), values)

    def lookup(self, target: str, source: str, time: float) -> Pose:
        """The pose of `source` in `target`. Time 0 means the latest."""
        time = time or self.latest(target, source)
        poses = []
        for chain in self._chains(target, source):
            poses.append(Pose())
            for child in chain:
                poses[-1] = self.links[child].at(time, child) @ poses[-1]
        return poses[0].inverse() @ poses[1]

    def latest(self, target: str, source: str) -> float:
        """The last time that every link between two frames is known; infinite if all are static."""
        links = [self.links[child] for chain in self._chains(target, source) for child in chain]
        return min((link.times[-1] for link in links if not link.static), default=np.inf)

    def connects(self, target: str, source: str) -> bool:
        return self._ancestry(target)[-1] == self._ancestry(source)[-1]

    def _chains(self, target: str, source: str) -> list[list[str]]:
        """The links that lead from each frame up to the two frames' nearest common ancestor."""
        if not self.connects(target, source):
            raise MissingTransform(f"TF has no link from {target} to {source}")
        mine, theirs = self._ancestry(target), self._ancestry(source)
        return [[f for f in mine if f not in theirs], [f for f in theirs if f not in mine]]

    def _ancestry(self, frame: str) -> list[str]:
        frames = [frame.lstrip("/")]
        while frames[-1] in self.links and self.links[frames[-1]].parent not in frames:
            frames.append(self.links[frames[-1]].parent)
        return frames
