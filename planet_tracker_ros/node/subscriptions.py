"""Subscriptions that take on their publishers' type and quality of service."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.message_types import message_type
from planet_tracker_ros.topics import Topics

IMAGE, COMPRESSED = "sensor_msgs/Image", "sensor_msgs/CompressedImage"
INFO, TF = "sensor_msgs/CameraInfo", "tf2_msgs/TFMessage"
CLOUD, PROPOSALS = "sensor_msgs/PointCloud2", "vision_msgs/Detection2DArray"


class Offer(NamedTuple):
    kind: str
    reliable: bool = True
    latched: bool = False


class Subscription:
    """Best effort loses large images, and reliable hears nothing from a best-effort camera."""

    def __init__(
        self, node: Node, topic: str, offer: Offer, callback: Callable[[Any], None], depth: int
    ) -> None:
        self.node, self.topic, self.callback, self.depth = node, topic, callback, depth
        self.first = offer
        self.offer: Offer | None = None
        self.handle: Any = None
        self.match()

    def match(self) -> None:
        offer = self._offered() or self.offer or self.first
        if offer != self.offer:
            self.close()
            qos = QoSProfile(
                depth=self.depth,
                reliability=ReliabilityPolicy.RELIABLE
                if offer.reliable
                else ReliabilityPolicy.BEST_EFFORT,
                durability=DurabilityPolicy.TRANSIENT_LOCAL
                if offer.latched
                else DurabilityPolicy.VOLATILE,
            )
            # DDS refuses a new type until the executor has let go of the old subscription.
            with suppress(RuntimeError):
                kind = message_type(offer.kind)
                self.handle = self.node.create_subscription(kind, self.topic, self.callback, qos)
                self.offer = offer

    def close(self) -> None:
        if self.handle:
            self.node.destroy_subscription(self.handle)
        self.offer = self.handle = None

    def _offered(self) -> Offer | None:
        kinds = (
            (IMAGE, COMPRESSED) if self.first.kind in (IMAGE, COMPRESSED) else (self.first.kind,)
        )
        found = self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(self.topic))
        offers = [
            (kind, p.qos_profile)
            for p in found
            if (kind := p.topic_type.replace("/msg", "")) in kinds
        ]
        if not offers:
            return None
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for _, qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for _, qos in offers)
        return Offer(offers[0][0], reliable or self.first.latched, latched or self.first.latched)


def resolved(node: Node, topics: Topics) -> Topics:
    return Topics(**{role: node.resolve_topic_name(name) for role, name in asdict(topics).items()})


def subscribe_to_rig(node: Node, inbox: Inbox, topics: Topics) -> list[Subscription]:
    """TF and the calibrations, which may be sent only once."""
    assembler = inbox.assembler
    add_static = partial(assembler.add_transforms, static=True)
    inputs: list[tuple[str, Offer, Callable[[Any], None], int]] = [
        ("/tf_static", Offer(TF, latched=True), add_static, 100),
        ("/tf_static", Offer(TF), add_static, 100),  # some bags replay it without latching
        ("/tf", Offer(TF), assembler.add_transforms, 100),
        (topics.camera_info, Offer(INFO), assembler.add_camera_info, 1),
        (topics.depth_info, Offer(INFO), assembler.add_depth_info, 1),
    ]
    return [Subscription(node, t, o, inbox.guarded(add), depth) for t, o, add, depth in inputs]


def subscribe_to_streams(node: Node, inbox: Inbox, topics: Topics) -> list[Subscription]:
    """Only those that the settings use. The image comes last, and shows that the node is ready."""
    assembler, settings, names = inbox.assembler, inbox.assembler.settings, inbox.assembler.topics
    inputs: list[tuple[bool, str, str, Callable[[Any], None]]] = [
        (settings.uses("depth"), topics.depth, _image_type(names.depth), assembler.depths.add),
        (settings.uses("cloud"), topics.cloud, CLOUD, assembler.clouds.add),
        (settings.detector == "topic", topics.proposals, PROPOSALS, assembler.proposals.add),
        (True, topics.image, _image_type(names.image), inbox.add_image),
    ]
    return [
        Subscription(node, topic, Offer(kind), inbox.guarded(add), depth=5)
        for used, topic, kind, add in inputs
        if used
    ]


def _image_type(topic: str) -> str:
    """By image_transport's names, until a publisher says."""
    return COMPRESSED if topic.endswith(("/compressed", "/compressedDepth")) else IMAGE
