"""All that the tracker carries from one frame to the next."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np

from planet_tracker_ros.geometry.image_motion import turn_between
from planet_tracker_ros.geometry.jumps import Jump, Odometry
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.upright import ROTATIONS
from planet_tracker_ros.input_checks import PeopleHeights
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.candidates import Candidates
from planet_tracker_ros.tracker.identities import Identities
from planet_tracker_ros.tracker.query_memory import QueryMemory
from planet_tracker_ros.tracker.temporal_memory import TemporalMemory
from planet_tracker_ros.tracker.view import View

IDENTITIES_PER_SLOT = 2


class State:
    def __init__(
        self, settings: Settings, architecture: Architecture, numbers: Iterator[int]
    ) -> None:
        count = IDENTITIES_PER_SLOT * settings.max_tracks
        memory = TemporalMemory(count, settings.memory_size, architecture.embedding_size)
        self.queries = QueryMemory(settings.max_tracks, architecture)
        self.identities = Identities(count, memory, numbers)
        self.stamp: float | None = None
        self.time = 0.0  # seconds since the first frame
        self.detected_at = -np.inf  # a stamp
        self.view: View | None = None
        self.odometry = Odometry()
        self.candidates = Candidates()
        self.people = PeopleHeights()

    def copy(self) -> "State":
        """It shares the numbering, so that no identity is given out twice."""
        return deepcopy(self, {id(part): part for part in (self.identities.unused, self.view)})

    def advance(self, stamp: float, view: View, stride: int) -> Jump | None:
        """Forget who has passed the horizon, and predict where the rest are now."""
        seconds = 0.0 if self.stamp is None else stamp - self.stamp
        self.time += seconds
        identities = self.identities
        jump = self._follow_jump(view.pose @ ROTATIONS[view.turns]) if view.pose else None
        self.queries.release(identities.expire(self.time - identities.memory.horizon(stride)))
        motion = self._motion(view)
        identities.predict(seconds, motion, self.view.pose if self.view else None)
        self.candidates.predict(seconds, motion, view.camera)
        self.stamp, self.view = stamp, view
        return jump

    def _follow_jump(self, pose: Pose) -> Jump | None:
        """If odometry was reset, move all that is remembered into its new frame."""
        if self.view and (jump := self.odometry.jump_in_gap(self.time, pose, not self.view.pose)):
            self.identities.positions.placed[:] = False
            self.view, self.odometry = replace(self.view, pose=None), Odometry()
            self.odometry.expected_instead(self.time, pose)
            return jump
        expected = self.odometry.expected_instead(self.time, pose)
        if expected is None:
            return None
        shift = pose @ expected.inverse()
        self.identities.positions.move(shift)
        if self.view and self.view.pose:
            self.view = replace(self.view, pose=shift @ self.view.pose)
        return Jump("odom", *pose.gap(expected))

    def _motion(self, view: View) -> Pose:
        """Takes the last optical frame to this one."""
        if self.view is None:
            return Pose()
        if self.view.pose and view.pose:
            return view.pose.inverse() @ self.view.pose
        objects = self.identities.bearings.boxes(view.camera)[
            self.queries.owners[self.queries.active]
        ]
        return turn_between(self.view.thumbnail, view.thumbnail, objects, view.camera)
