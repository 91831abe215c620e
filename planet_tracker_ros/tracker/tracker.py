"""The tracker."""

import itertools

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.proposals.source import Proposals, ProposalSource
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.settings import AUTOMATIC, Settings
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
        self.settings, self.engine, self.detector = settings, engine, detector
        self.depth_model = depth_model
        self.numbers = itertools.count(1)
        self.reset()

    def reset(self) -> None:
        """Forget every object. Identities go on counting up."""
        self.state = State(self.settings, self.engine.architecture, self.numbers)

    def update(self, frame: Frame) -> Result:
        """Track one frame. If time has jumped back, the tracker starts afresh."""
        if self.state.stamp is not None and frame.time < self.state.stamp:
            self.reset()
        state, view = self.state, self._view(frame)
        state.advance(frame.time, view, self.settings.memory_stride)
        detect = bool(state.time - state.detected_at >= self.detector_period - SLACK)
        if detect:
            state.detected_at = state.time
        step = self._step(state, view, self.detector.propose(frame) if detect else None)
        tracks = describe_tracks(step, frame, self.detector.class_names)
        return Result(tracks, view.pose is not None, detect, step.overflow)

    def prepare(self, frame: Frame) -> None:
        """Export and compile now all that frames of this size need. No track changes."""
        state = State(self.settings, self.engine.architecture, itertools.count(1))
        for proposals in (self.detector.propose(frame), None):
            self._step(state, self._view(frame), proposals)

    @property
    def detector_period(self) -> float:
        period = self.settings.detector_period
        return self.detector.default_period if period == AUTOMATIC else period

    def _view(self, frame: Frame) -> View:
        asked = self.settings.tracker_megapixels
        pixels = self.engine.architecture.image_area if asked == AUTOMATIC else 1e6 * asked
        return View.of(frame, self.settings, pixels, self.depth_model)

    def _step(self, state: State, view: View, proposals: Proposals | None) -> Step:
        step = Step(state, view, self.engine, self.settings)
        step.run(proposals)
        return step
