"""A TF tree with tf2's rules: it interpolates, and never extrapolates.

Given the continuous frame, it departs from them where they would place a camera wrongly: it does
not interpolate across a jump or a gap, and it keeps apart the links of a frame with two parents.
"""

import bisect
from collections import OrderedDict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.jumps import (
    LEAST_METRES,
    LEAST_RADIANS,
    MIN_GAP,
    expected_before_jump,
)
from planet_tracker_ros.geometry.pose import Pose, check_pose_values
from planet_tracker_ros.messages.stamps import seconds_of

KEPT_SECONDS = 10.0
MOST_FRAMES, MOST_SAMPLES = 2000, 10_000  # in the tree, and of each link
OTHER_CLOCK = 3600.0  # seconds; no mere delay is this long
RESTART_SECONDS = 1.0  # a stamp this far before the newest means that the clock restarted
RIVAL_SECONDS = 1.0  # a second parent that has been silent for longer has gone
MAX_PARENTS = 4
MIN_JUMP = min(LEAST_METRES, LEAST_RADIANS)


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

    def at(self, time: float, child: str, minds_jumps: bool) -> Pose:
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
        before, start = self._sample(after - 1)
        if minds_jumps and max(start.gap(end)) > MIN_JUMP:
            path = [self._sample(index) for index in range(max(0, after - 2), after)]
            step, seconds = before - path[0][0], self.times[after] - before
            if step and seconds > max(MIN_GAP, 3 * step):
                raise MissingTransform(
                    f"TF from {self.parent} to {child} has a gap of {seconds:.3f} s at the image"
                )
            if expected := expected_before_jump(path, self.times[after], end):
                end = expected
        return start.towards(end, (time - before) / (self.times[after] - before))

    def last_before(self, time: float) -> float:
        return self.times[max(0, bisect.bisect_right(self.times, time) - 1)]

    def _sample(self, index: int) -> tuple[float, Pose]:
        return self.times[index], Pose.from_values(self.values[index])


class TransformTree:
    def __init__(self, odom_frame: str = "") -> None:
        self.odom_frame = odom_frame.lstrip("/")
        self.links: dict[str, Link] = {}  # by child
        self.rivals: dict[str, list[Link]] = {}  # of each child with several, the newest last
        self.static_count = 0  # of the static transforms that have come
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
        self._link(parent, child, static).add(seconds_of(message), values)
        self.static_count += static
        if child in self.rivals and not static:
            self._forget_silent_parents(child, seconds_of(message))
        for contested in list(self.rivals):
            self._choose_parent(contested)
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
                poses[-1] = self.links[child].at(time, child, bool(self.odom_frame)) @ poses[-1]
        return poses[0].inverse() @ poses[1]

    def latest(self, target: str, source: str) -> float:
        """The last time that every link between two frames is known; infinite if all are static."""
        links = [self.links[child] for chain in self._chains(target, source) for child in chain]
        return min((link.times[-1] for link in links if not link.static), default=np.inf)

    def last_before(self, target: str, source: str, time: float) -> float:
        """The last time, up to this one, at which a moving link between two frames was given."""
        links = [self.links[child] for chain in self._chains(target, source) for child in chain]
        return min((link.last_before(time) for link in links if not link.static), default=time)

    def contested(self, frame: str) -> dict[str, list[str]]:
        """It and its ancestors that have several parents, with those, the one in use first."""
        found = {}
        for child in self.rivals.keys() & self._ancestry(frame):
            others = (link.parent for link in self.rivals[child] if link is not self.links[child])
            found[child] = [self.links[child].parent, *others]
        return found

    def mounted_beside(self, frame: str) -> dict[str, Pose]:
        """Every frame that static links join to this one, with its pose in it."""
        frame = frame.lstrip("/")
        joined = (
            other
            for other in {*self.links, self._ancestry(frame)[-1]} - {frame}
            if self.connects(frame, other)
        )
        return {
            other: self.lookup(frame, other, 0)
            for other in joined
            if self.latest(frame, other) == np.inf
        }

    def connects(self, target: str, source: str) -> bool:
        return self._ancestry(target)[-1] == self._ancestry(source)[-1]

    def _link(self, parent: str, child: str, static: bool) -> Link:
        """The one that takes a new value."""
        known = self.rivals.get(child) or ([self.links[child]] if child in self.links else [])
        for link in known:
            if (link.parent, link.static) == (parent, static):
                return link
        self.links[child] = link = Link(parent, static)
        self.rivals.pop(child, None)
        if self.odom_frame and (others := [each for each in known if each.parent != parent]):
            self.rivals[child] = [*others[1 - MAX_PARENTS :], link]
        return link

    def _forget_silent_parents(self, child: str, time: float) -> None:
        rivals = self.rivals[child]
        rivals[:] = [
            one for one in rivals if one.static or abs(time - one.times[-1]) < RIVAL_SECONDS
        ]

    def _choose_parent(self, child: str) -> None:
        """The one that leads to the continuous frame, or else the newest."""
        rivals = self.rivals[child]
        leading = [link for link in rivals if self.odom_frame in self._ancestry(link.parent, child)]
        self.links[child] = (leading or rivals)[-1]
        if len(rivals) == 1:
            del self.rivals[child]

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

    def _ancestry(self, frame: str, *below: str) -> list[str]:
        frames = dict.fromkeys(below)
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
        self.rivals.pop(silent, None)
