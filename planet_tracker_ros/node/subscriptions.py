"""Subscriptions that take on their publishers' quality of service."""

from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from planet_tracker_ros.node.message_types import message_type

CHECK_SECONDS = 0.25


class MatchingSubscription:
    """Best effort loses large images, and reliable hears nothing from a best-effort camera."""

    def __init__(
        self, node: Node, kind: str, topic: str, callback: Callable[[Any], None], depth: int
    ) -> None:
        self.node, self.kind, self.callback, self.depth = node, message_type(kind), callback, depth
        self.topic, self.reliable, self.latched = topic, True, False
        self._subscribe()
        node.create_timer(CHECK_SECONDS, self._match, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _subscribe(self) -> None:
        qos = QoSProfile(
            depth=self.depth,
            reliability=ReliabilityPolicy.RELIABLE
            if self.reliable
            else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL
            if self.latched
            else DurabilityPolicy.VOLATILE,
        )
        self.subscription = self.node.create_subscription(self.kind, self.topic, self.callback, qos)

    def _match(self) -> None:
        publishers = self.node.get_publishers_info_by_topic(self.subscription.topic_name)
        offers = [publisher.qos_profile for publisher in publishers]
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        if offers and (reliable, latched) != (self.reliable, self.latched):
            self.reliable, self.latched = reliable, latched
            self.node.destroy_subscription(self.subscription)
            self._subscribe()


def image_type(topic: str) -> str:
    """By image_transport's names."""
    compressed = topic.endswith(("/compressed", "/compressedDepth"))
    return "sensor_msgs/CompressedImage" if compressed else "sensor_msgs/Image"
