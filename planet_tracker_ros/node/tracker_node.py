"""The planet_tracker node: its lifecycle, and what exists in each state."""

import time
from itertools import count
from typing import Any

import numpy as np
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode
from rclpy.lifecycle import TransitionCallbackReturn as Outcome

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.launch_plan import READY
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.camera_info import image_size
from planet_tracker_ros.messages.frame_names import FrameNames
from planet_tracker_ros.messages.pixels import MOST_PIXELS
from planet_tracker_ros.node import subscriptions
from planet_tracker_ros.node.diagnostics import diagnostic_message
from planet_tracker_ros.node.health import Health
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.message_types import make, message_type
from planet_tracker_ros.node.parameters import declare_settings, our_values
from planet_tracker_ros.node.pipeline import Pipeline
from planet_tracker_ros.node.publishers import Publishers
from planet_tracker_ros.node.services import create_services, refuse_impossible_transitions
from planet_tracker_ros.node.stamp_subscription import subscribe_to_stamps
from planet_tracker_ros.parameter_file import NODE_NAME
from planet_tracker_ros.proposals.beside import Beside
from planet_tracker_ros.settings import LIVE
from planet_tracker_ros.topics import NODE_TOPICS
from planet_tracker_ros.tracker import load_tracker

COMMON_SIZE = (640, 480)
MATCH_SECONDS, DIAGNOSTIC_SECONDS = 0.25, 1.0


class TrackerNode(LifecycleNode):
    """Its callbacks only store messages. Another thread calls `start`, then `track_next`."""

    def __init__(self) -> None:
        super().__init__(NODE_NAME, automatically_declare_parameters_from_overrides=True)
        self.settings = declare_settings(self)
        self.add_on_set_parameters_callback(self._on_parameters)
        self.health, self.outlets = Health(self.get_logger().warning), Publishers(self)
        self.health.state(state="unconfigured", target="none")
        self.inbox: Inbox | None = None
        self.pipeline: Pipeline | None = None
        self.rig: list[subscriptions.Subscription] = []
        self.streams: list[subscriptions.Subscription] = []
        self.fault = ""  # why the last configuration failed
        # Listeners outlive a cleanup, so these do too.
        self.identities = count(1)
        self.frame_names = FrameNames()
        create_services(self, self._configured_pipeline)
        refuse_impossible_transitions(self)
        kind, steady = "diagnostic_msgs/DiagnosticArray", Clock(clock_type=ClockType.STEADY_TIME)
        self.diagnostics = self.create_publisher(message_type(kind), "/diagnostics", 10)
        self.create_timer(MATCH_SECONDS, self._match_publishers, clock=steady)
        self.create_timer(DIAGNOSTIC_SECONDS, self._publish_diagnostics, clock=steady)

    def start(self) -> None:
        if self.settings.autostart:
            if self.trigger_configure() != Outcome.SUCCESS:
                raise TrackerError(self.fault)
            self.trigger_activate()

    def track_next(self, timeout: float) -> None:
        if pipeline := self.pipeline:
            pipeline.run_once(timeout)
        else:
            time.sleep(timeout)

    def on_configure(self, state: Any) -> Outcome:
        self.health.state(state="loading the networks")
        self.health.clear("failure")
        try:
            self.pipeline = self._load()
        except Exception as error:  # rclpy would swallow it
            self.fault = str(error) if isinstance(error, TrackerError) else first_line(error)
            self.on_cleanup(state)
            if not self.settings.autostart:
                self.health.warn("failure", f"cannot configure: {self.fault}")
            return Outcome.FAILURE
        runtime = self.pipeline.tracker.engine.runtime
        self.health.state(state="inactive", **runtime.facts)
        return Outcome.SUCCESS

    def on_activate(self, state: Any) -> Outcome:
        pipeline = self._configured_pipeline()
        pipeline.activate()
        self.streams = [
            subscribe_to_stamps(self, pipeline.losses, NODE_TOPICS),
            *subscriptions.subscribe_to_streams(self, pipeline.inbox, NODE_TOPICS),
        ]
        self.health.state(state="tracking")
        topic, runtime = pipeline.inbox.assembler.topics.image, pipeline.tracker.engine.runtime
        self.get_logger().info(f"{READY} {topic} with {runtime}")
        return Outcome.SUCCESS

    def on_deactivate(self, state: Any) -> Outcome:
        _close(self.streams)
        if self.pipeline:
            self.pipeline.deactivate()
        self.health.clear_all()
        self.health.state(state="inactive")
        return Outcome.SUCCESS

    def on_cleanup(self, state: Any) -> Outcome:
        self.on_deactivate(state)
        _close(self.rig)
        self.inbox = self.pipeline = None
        self.health.state(state="unconfigured", target="none")
        return Outcome.SUCCESS

    on_shutdown = on_error = on_cleanup

    def _load(self) -> Pipeline:
        topics = subscriptions.resolved(self, NODE_TOPICS)
        self.inbox = Inbox(Assembler(self.settings, topics, self.health.warn), self.health)
        self.rig = subscriptions.subscribe_to_rig(self, self.inbox, NODE_TOPICS)
        tracker = load_tracker(self.settings)
        tracker.numbers = self.identities
        tracker.reset()
        # The camera may have told its size by now.
        info = self.inbox.assembler.camera_info
        width, height = map(round, image_size(info) if info else COMMON_SIZE)
        if not 0 < width * height <= MOST_PIXELS:
            width, height = COMMON_SIZE
        blank = Frame(np.zeros((height, width, 3), np.uint8), 0.0)
        beside = tracker.detector.is_slow and not self.settings.wait_for_detector
        if beside:
            tracker.engine.runtime.greedy = ("depth_model",)
            tracker.detector = detector = Beside(tracker.detector, self.inbox.interval)
        tracker.prepare(blank)
        if beside:
            detector.finish()
        tracker.configure(self.settings)  # they may have changed meanwhile
        return Pipeline(
            tracker, self.inbox, self.outlets, overlapped=beside, names=self.frame_names
        )

    def _configured_pipeline(self) -> Pipeline:
        if not self.pipeline:
            raise TrackerError("the node is not configured")
        return self.pipeline

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        try:
            settings = self.settings.changed(values := our_values(parameters))
            for name in values.keys() - LIVE if self.inbox else ():
                if getattr(settings, name) != getattr(self.settings, name):
                    raise TrackerError(f"{name} changes only while the node is unconfigured")
            if self.pipeline:
                self.pipeline.tracker.configure(settings)
        except TrackerError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)

    def _match_publishers(self) -> None:
        for subscription in [*self.rig, *self.streams]:
            subscription.match()

    def _publish_diagnostics(self) -> None:
        if self.pipeline:
            self.pipeline.notice_delay()
        header = make("std_msgs/Header", stamp=self.get_clock().now().to_msg())
        name = self.get_fully_qualified_name()
        self.diagnostics.publish(diagnostic_message(make, self.health.snapshot(), name, header))


def _close(opened: list[subscriptions.Subscription]) -> None:
    while opened:
        opened.pop().close()
