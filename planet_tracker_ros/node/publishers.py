"""The node's publishers. Nothing is built for a topic that nobody hears."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.messages.publication import PUBLISHED, Builders
from planet_tracker_ros.node.message_types import make_to_publish, message_type

LABELS = "~/labels"
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Publishers:
    def __init__(self, node: Node) -> None:
        self.make: Make = make_to_publish
        self.clock = node.get_clock()
        self.publishers = {
            topic: node.create_publisher(
                message_type(kind), topic, LATCHED if topic == LABELS else 5
            )
            for topic, kind in PUBLISHED.items()
        }

    def publish(self, builders: Builders) -> None:
        for topic, build in builders.items():
            publisher = self.publishers[topic]
            heard = topic == LABELS or publisher.get_subscription_count()
            if heard and (message := build()) is not None:
                publisher.publish(message)

    def now(self) -> float:
        return self.clock.now().nanoseconds * 1e-9
