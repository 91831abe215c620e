"""The tracker."""

import itertools

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.jumps import Jump, world_jump
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.resizing import fitted_size
from planet_tracker_ros.proposals.source import NOTHING, Proposals, ProposalSource
from planet_tracker_ros.runtime.engine import Encoded, Engine
from planet_tracker_ros.settings import AUTOMATIC, Settings
from planet_tracker_ros.tracker.history import History
from planet_tracker_ros.tracker.report import describe_tracks
from planet_tracker_ros.tracker.state import State
from planet_tracker_ros.tracker.step import Step
from planet_tracker_ros.tracker.temporal_memory import SLACK
from planet_tracker_ros.tracker.tracks import Result
from planet_tracker_ros.tracker.view import DepthModel, View


class Tracker:
    def __init__(
        self,
        settings: Settings,
        engine: Engine,
        detector: ProposalSource,
        depth_model: DepthModel | None = None,
    ) -> None:
        self.engine, self.detector, self.depth_model = engine, detector, depth_model
        self.numbers = itertools.count(1)
        self.configure(settings)
        self.reset()

    def configure(self, settings: Settings) -> None:
        """Take on new values of the LIVE settings, and keep the tracks."""
        self.detector.configure(settings)
        self.settings = settings.changed(self.engine.model.fixed or {})

    def reset(self) -> None:
        """Forget every object. Identities go on counting up."""
        self.state = State(self.settings, self.engine.architecture, self.numbers)
        self.history = History()
        self.world_from_odom: Pose | None = None

    def update(self, frame: Frame) -> Result:
        """Track one frame. If time has jumped back, the tracker starts afresh."""
        if self.state.stamp is not None and frame.time < self.state.stamp:
            self.reset()
        if overdue := self.detector.overdue(frame):
            self._revise(*overdue, now=frame.time)
        view, proposals = self._view(frame), None
        encoded = self.engine.encode(view.image, view.points)
        if frame.time - self.state.detected_at >= self.detector_period - SLACK:
            proposals = self.detector.propose_with(frame, encoded.anchors)
        step, jump = self._track(frame.time, view, encoded, proposals)
        names, moved = self.detector.class_names, self._world_jump(frame)
        return Result(
            tracks=describe_tracks(step, frame, names),
            in_world=view.pose is not None,
            detector_ran=bool(proposals or overdue),
            overflow=step.overflow,
            geometry=view.source,
            jump=jump or moved,
            class_names=names,
        )

    def prepare(self, frame: Frame) -> None:
        """Export and compile now all that frames of this size need. No track changes."""
        state = State(self.settings, self.engine.architecture, itertools.count(1))
        view = self._view(frame)
        encoded = self.engine.encode(view.image, view.points)
        for proposals in (self.detector.propose(frame) or NOTHING, None):
            self._step(state, view, encoded, proposals)

    @property
    def detector_period(self) -> float:
        period = self.settings.detector_period
        return self.detector.default_period if period == AUTOMATIC else period

    def _view(self, frame: Frame) -> View:
        asked = self.settings.tracker_megapixels
        pixels = self.engine.architecture.image_area if asked == AUTOMATIC else 1e6 * asked
        size = self.engine.model.size or fitted_size(frame.size, pixels)
        return View.of(frame, self.settings, size, self.depth_model)

    def _track(
        self, stamp: float, view: View, encoded: Encoded, proposals: Proposals | None
    ) -> tuple[Step, Jump | None]:
        if proposals:
            self.state.detected_at = stamp
            self.history.forget_until(stamp)
        elif self.detector.lags:
            self.history.add(stamp, view, self.state)
        jump = self.state.advance(stamp, view, self.settings.memory_stride)
        return self._step(self.state, view, encoded, proposals), jump

    def _revise(self, time: float, proposals: Proposals, now: float) -> None:
        """Track an earlier frame again with its proposals, and follow the objects from there."""
        if past := self.history.rewind(time, now):
            self.state, path = past
            for index, (stamp, view) in enumerate(path):
                encoded = self.engine.encode(view.image, view.points)
                self._track(stamp, view, encoded, None if index else proposals)

    def _world_jump(self, frame: Frame) -> Jump | None:
        if frame.pose is None:
            return None
        before, self.world_from_odom = self.world_from_odom, frame.world_from_odom
        return world_jump(before, frame.world_from_odom, frame.pose) if before else None

    def _step(
        self, state: State, view: View, encoded: Encoded, proposals: Proposals | None
    ) -> Step:
        step = Step(state, view, encoded, self.engine, self.settings)
        step.run(proposals)
        return step
