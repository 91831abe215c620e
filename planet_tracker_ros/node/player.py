"""Plays frames to a tracker node in another process, as a robot's drivers would."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.qos import QoSProfile

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.inputs import INPUTS, messages_of
from planet_tracker_ros.messages.publication import PUBLISHED
from planet_tracker_ros.node.message_types import make, message_type
from planet_tracker_ros.parameter_file import NODE_NAME

PATIENCE = 900.0  # seconds; a first start downloads and exports the detector


@contextmanager
def node_process(arguments: Sequence[str], **options: Any) -> Iterator[subprocess.Popen]:
    command = [sys.executable, "-m", "planet_tracker_ros.node.main", "--ros-args", *arguments]
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Player(Node):
    """`heard` keeps the latest message on each of the `topics`."""

    def __init__(
        self,
        process: subprocess.Popen,
        world_frame: str = "odom",
        qos: QoSProfile | int = 10,
        patience: float = PATIENCE,
        topics: Sequence[str] = ("~/tracks",),
    ) -> None:
        super().__init__("player")
        self.process, self.world_frame, self.patience = process, world_frame, patience
        self.heard: dict[str, Any] = {}
        self.outlets = {
            t: self.create_publisher(message_type(k), t, 100 if t == "/tf" else qos)
            for t, k in INPUTS.items()
        }
        for topic in topics:
            kind = PUBLISHED[topic]
            hear = lambda message, topic=topic: self.heard.update({topic: message})  # noqa: E731
            self.create_subscription(message_type(kind), topic.replace("~", NODE_NAME), hear, 10)

    def wait_for_tracker(self) -> None:
        self.wait_until(self.outlets["image"].get_subscription_count)
        self.pause(1)  # it has to discover us as well

    def pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() > until)

    def wait_until(self, done: Callable[[], Any]) -> None:
        deadline = time.monotonic() + self.patience
        while not done():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise TrackerError("the tracker node has stopped answering")
            rclpy.spin_once(self, timeout_sec=0.05)

    def play(self, frame: Frame) -> Any:
        """Publish one frame, and return the node's TrackArray for it."""
        return self.send(messages_of(make, frame, self.world_frame))

    def send(self, messages: dict[str, Any]) -> Any:
        for topic, message in messages.items():
            self.outlets[topic].publish(message)
        stamp = messages["image"].header.stamp
        self.heard.pop("~/tracks", None)
        self.wait_until(lambda: (last := self.heard.get("~/tracks")) and last.header.stamp == stamp)
        return self.heard["~/tracks"]
