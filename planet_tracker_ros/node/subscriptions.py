"""Subscriptions that take on their publishers' type and quality of service."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from planet_tracker_ros.messages.zstd_transport import unpacked
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.message_types import message_type
from planet_tracker_ros.node.packet_queue import MAX_QUEUED_PACKETS
from planet_tracker_ros.topics import VIDEO_TYPES, Topics, base_topic

IMAGE, COMPRESSED = "sensor_msgs/Image", "sensor_msgs/CompressedImage"
INFO, TF = "sensor_msgs/CameraInfo", "tf2_msgs/TFMessage"
CLOUD, PROPOSALS = "sensor_msgs/PointCloud2", "vision_msgs/Detection2DArray"
VIDEOS = tuple(kind.replace("/msg", "") for kind in VIDEO_TYPES)
STREAM_DEPTH = 5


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
                depth=self._depth_for(offer.kind),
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

    def _depth_for(self, kind: str) -> int:
        return self.depth

    def _takes(self, kind: str) -> bool:
        return kind == self.first.kind or {kind, self.first.kind} == {IMAGE, COMPRESSED}

    def _offered(self) -> Offer | None:
        found = self.node.get_publishers_info_by_topic(self.node.resolve_topic_name(self.topic))
        offers = [
            (kind, p.qos_profile)
            for p in found
            if self._takes(kind := p.topic_type.replace("/msg", ""))
        ]
        if not offers:
            return None
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for _, qos in offers)
        latched = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for _, qos in offers)
        return Offer(offers[0][0], reliable or self.first.latched, latched or self.first.latched)


class CameraSubscription(Subscription):
    """It also takes a video's packets."""

    def __init__(self, node: Node, topic: str, inbox: Inbox) -> None:
        self.health = inbox.health
        offer = Offer(_image_type(inbox.assembler.topics.image))
        super().__init__(node, topic, offer, inbox.guarded(inbox.add_image), STREAM_DEPTH)

    def _depth_for(self, kind: str) -> int:
        """A packet that is lost spoils the pictures after it, and is small enough to keep."""
        return self.depth if kind == IMAGE else MAX_QUEUED_PACKETS

    def _takes(self, kind: str) -> bool:
        if kind not in VIDEOS:
            return super()._takes(kind)
        try:
            message_type(kind)
        except (ImportError, AttributeError):
            topic = self.node.resolve_topic_name(self.topic)
            self.health.warn("image", f"{topic} is {kind}: install {kind.partition('/')[0]}")
            return False
        return True


def resolved(node: Node, topics: Topics) -> Topics:
    return Topics(**{role: node.resolve_topic_name(name) for role, name in asdict(topics).items()})


def subscribe_to_rig(node: Node, inbox: Inbox, topics: Topics) -> list[Subscription]:
    """TF and the calibrations, which may be sent only once."""
    assembler = inbox.assembler
    add_static = partial(assembler.add_transforms, static=True)
    inputs: list[tuple[str, Offer, Callable[[Any], None], int]] = [
        (topics.tf_static, Offer(TF, latched=True), add_static, 100),
        (topics.tf_static, Offer(TF), add_static, 100),  # some bags replay it without latching
        (topics.tf, Offer(TF), assembler.add_transforms, 100),
        (topics.camera_info, Offer(INFO), assembler.add_camera_info, 1),
        (topics.depth_info, Offer(INFO), assembler.add_depth_info, 1),
    ]
    return [Subscription(node, t, o, inbox.guarded(add), depth) for t, o, add, depth in inputs]


def subscribe_to_streams(node: Node, inbox: Inbox, topics: Topics) -> list[Subscription]:
    """Only those that the settings use. The image comes last, and shows that the node is ready."""
    assembler, settings, names = inbox.assembler, inbox.assembler.settings, inbox.assembler.topics

    def add_depth(message: Any) -> None:
        assembler.depths.add(unpacked(message))

    inputs: list[tuple[bool, str, str, Callable[[Any], None]]] = [
        (settings.uses("depth"), topics.depth, _image_type(names.depth), add_depth),
        (settings.uses("cloud"), topics.cloud, CLOUD, assembler.clouds.add),
        (settings.detector == "topic", topics.proposals, PROPOSALS, assembler.proposals.add),
    ]
    others = [
        Subscription(node, topic, Offer(kind), inbox.guarded(add), STREAM_DEPTH)
        for used, topic, kind, add in inputs
        if used
    ]
    return [*others, CameraSubscription(node, topics.image, inbox)]


def _image_type(topic: str) -> str:
    """By image_transport's names, until a publisher says."""
    return IMAGE if topic == base_topic(topic) else COMPRESSED
