"""A TF tree with tf2's rules: it interpolates, and never extrapolates."""

import bisect
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.pose import Pose, check_pose_values
from planet_tracker_ros.messages.stamps import seconds_of

KEPT_SECONDS = 10.0
MOST_FRAMES, MOST_SAMPLES = 2000, 10_000  # in the tree, and of each link
OTHER_CLOCK = 3600.0  # seconds; no mere delay is this long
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
        stale = max(stale, len(self.times) - MOST_SAMPLES)
        del self.times[:stale], self.values[:stale]

    def at(self, time: float, child: str) -> Pose:
        if self.static:
            return Pose.from_values(self.values[0])
        if not self.times[0] <= time <= self.times[-1]:
            lead = time - np.clip(time, self.times[0], self.times[-1])
            raise MissingTransform(
                f"TF from {self.parent} to {child} {'ends' if lead > 0 else 'starts'} "
                f"{abs(lead):.3f} s {'before' if lead > 0 else 'after'} the image's stamp"
                + (": set use_sim_time alike on all nodes" if abs(lead) > OTHER_CLOCK else "")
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
        self.moving: OrderedDict[str, None] = OrderedDict()  # the longest silent first

    def add(self, message: Any, static: bool) -> None:
        """Take in one TransformStamped."""
        parent, child = message.header.frame_id.lstrip("/"), message.child_frame_id.lstrip("/")
        move, turn = message.transform.translation, message.transform.rotation
        values = [move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w]
        try:
            check_pose_values(values)
            if not parent or not child or parent == child:
                raise TrackerError("it needs two different names")
            if child not in self.links and len(self.links) >= MOST_FRAMES:
                self._make_room(seconds_of(message))
        except TrackerError as error:
            raise TrackerError(f"TF from {parent} to {child} is refused: {error}") from error
        link = self.links.get(child)
        if link is None or (link.parent, link.static) != (parent, static):
            link = self.links[child] = Link(parent, static)
        link.add(seconds_of(message), values)
        self.moving.pop(child, None)
        if not static:
            self.moving[child] = None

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
            tops = " and ".join(repr(self._ancestry(frame)[-1]) for frame in (target, source))
            raise MissingTransform(
                f"TF has no link from {target} to {source}: nothing joins {tops}"
            )
        paths = self._ancestry(target), self._ancestry(source)
        shared = set(paths[0]).intersection(paths[1])
        return [[frame for frame in path if frame not in shared] for path in paths]

    def _ancestry(self, frame: str) -> list[str]:
        frames: dict[str, None] = {}
        frame = frame.lstrip("/")
        while frame not in frames:  # it ends at the top, or in a loop
            frames[frame] = None
            frame = self.links[frame].parent if frame in self.links else frame
        return list(frames)

    def _make_room(self, time: float) -> None:
        silent = next(iter(self.moving), None)
        if silent is None or abs(time - self.links[silent].times[-1]) < KEPT_SECONDS:
            raise TrackerError(f"the tree is at its limit of {MOST_FRAMES} frames")
        del self.links[silent], self.moving[silent]
