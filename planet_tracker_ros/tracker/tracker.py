"""The tracker."""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.jumps import Jump, world_jump
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.upright import Roll, turned_boxes
from planet_tracker_ros.input_checks import InputChecks
from planet_tracker_ros.proposals.source import NOTHING, Proposals, ProposalSource
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.settings import AUTOMATIC, Settings
from planet_tracker_ros.tracker.history import History, Moment
from planet_tracker_ros.tracker.report import describe_tracks
from planet_tracker_ros.tracker.state import State
from planet_tracker_ros.tracker.step import Step
from planet_tracker_ros.tracker.temporal_memory import SLACK
from planet_tracker_ros.tracker.tracks import Result, Track
from planet_tracker_ros.tracker.view import DepthModel, View, turned_frame


class Ahead(NamedTuple):
    moment: Moment
    proposals: Proposals | None


class Tracker:
    def __init__(
        self,
        settings: Settings,
        engine: Engine,
        detector: ProposalSource,
        depth_model: DepthModel | None = None,
    ) -> None:
        self.engine, self.detector, self.depth_model = engine, detector, depth_model
        self.numbers = count(1)
        self.checks, self.roll = InputChecks(), Roll()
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
        self.tracks: list[Track] = []

    def update(self, frame: Frame, ahead: Ahead | None = None, catch_up: bool = True) -> Result:
        """Track one frame. If time has jumped back, the tracker starts afresh.

        `ahead` is what has been worked out for it already. A caller that turns `catch_up` off
        calls that method itself, when it has the time.
        """
        if self.state.stamp is not None and frame.time < self.state.stamp:
            self.reset()
        overdue = catch_up and self.catch_up(frame)
        if not self.detector.lags:
            self.history = History()
        moment, proposals = ahead.moment if ahead else self.look(frame), None
        if moment.is_repeat:
            return replace(self._stand_still(moment), mount=frame.mount)
        if self.is_due(frame.time - self.state.detected_at):
            proposals = ahead.proposals if ahead else None
            anchors = partial(self.engine.anchors, moment.encoded)
            proposals = proposals or self.detector.propose_with(self.shown(frame, moment), anchors)
        step, jump = self._track(moment, proposals)
        names, moved = self.detector.class_names, self._world_jump(frame)
        self.tracks = describe_tracks(step, frame, names)
        faults = {"proposals": self.detector.fault, "depth": self.state.people.fault}
        return Result(
            tracks=self.tracks,
            in_world=moment.view.pose is not None,
            detector_ran=bool(proposals or overdue),
            overflow=step.overflow,
            geometry=moment.view.source,
            jump=jump or moved,
            class_names=names,
            faults={subject: cause for subject, cause in faults.items() if cause} | moment.faults,
            mount=frame.mount,
        )

    def catch_up(self, frame: Frame) -> bool:
        """If an earlier frame's proposals have come, track it again and follow on from there."""
        if not (overdue := self.detector.overdue(frame)):
            return False
        time, proposals = overdue
        if past := self.history.rewind(time, frame.time):
            self.state, path = past
            for index, moment in enumerate(path):
                self._track(moment, None if index else proposals)
        return True

    def look(self, frame: Frame) -> Moment:
        """The part of a frame's work that no track bears on. Frames must come in order."""
        frame, faults, is_repeat = self.checks(frame, self.settings)
        turns = self.roll.update(frame.pose)
        view = View.of(
            turned_frame(frame, turns), self.settings, self.engine, self.depth_model, turns
        )
        encoded = self.engine.encode(view.image, view.ranging)
        return Moment(frame.time, view, encoded, faults, is_repeat)

    def shown(self, frame: Frame, moment: Moment) -> Frame:
        """The frame as the detector gets it."""
        return turned_frame(frame, moment.view.turns) if self.detector.reads_image else frame

    def is_due(self, seconds: float) -> bool:
        """Whether the detector runs, that long after its last run."""
        return seconds >= self.detector_period - SLACK

    def prepare(self, frame: Frame) -> None:
        """Export and compile now all that frames of this size need. No track changes."""
        self.state = self.state.copy()  # out of the buffers that a GPU is about to reuse
        state, moment = State(self.settings, self.engine.architecture, count(1)), self.look(frame)
        anchors = partial(self.engine.anchors, moment.encoded)
        self.detector.propose_with(self.shown(frame, moment), anchors)

        def steps() -> None:
            for proposals in (NOTHING, None):
                self._step(state, moment, proposals)

        self.engine.rehearse(steps)

    @property
    def detector_period(self) -> float:
        period = self.settings.detector_period
        return self.detector.default_period if period == AUTOMATIC else period

    def _track(self, moment: Moment, proposals: Proposals | None) -> tuple[Step, Jump | None]:
        if proposals and not self.detector.reads_image:
            proposals = proposals._replace(boxes=turned_boxes(proposals.boxes, moment.view.turns))
        if proposals:
            self.state.detected_at = moment.stamp
            self.history.forget_until(moment.stamp)
        elif self.detector.lags:
            awaited = self.detector.awaited in (None, moment.stamp)
            self.history.add(moment, self.state if awaited else None)
        jump = self.state.advance(moment.stamp, moment.view, self.settings.memory_stride)
        return self._step(self.state, moment, proposals), jump

    def _stand_still(self, moment: Moment) -> Result:
        """An old picture says nothing new: the last tracks hold, until the camera has stalled."""
        in_world = moment.view.pose is not None
        had_pose = bool(self.state.view and self.state.view.pose)
        tracks = self.tracks if "silence" not in moment.faults and in_world == had_pose else []
        names = self.detector.class_names
        return Result(tracks, in_world, False, 0, class_names=names, faults=moment.faults)

    def _world_jump(self, frame: Frame) -> Jump | None:
        if frame.pose is None:
            return None
        before, self.world_from_odom = self.world_from_odom, frame.world_from_odom
        return world_jump(before, frame.world_from_odom, frame.pose) if before else None

    def _step(self, state: State, moment: Moment, proposals: Proposals | None) -> Step:
        step = Step(state, moment.view, moment.encoded, self.engine, self.settings)
        step.run(proposals, self.detector.class_names)
        return step
