"""The planet_tracker node."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.assembly import Assembler
from planet_tracker_ros.messages.markers import Markers
from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.message_types import make, message_type
from planet_tracker_ros.node.parameters import declare_settings, follow_changes
from planet_tracker_ros.node.subscriptions import MatchingSubscription, image_type
from planet_tracker_ros.parameter_file import NODE_NAME
from planet_tracker_ros.tracker import load_tracker

PUBLISHED = {
    "~/detections": "vision_msgs/Detection2DArray",
    "~/detections_3d": "vision_msgs/Detection3DArray",
    "~/markers": "visualization_msgs/MarkerArray",
    "/tf": "tf2_msgs/TFMessage",
    "~/tracks": "planet_tracker_msgs/TrackArray",
}
LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
COMMON_IMAGE = (480, 640, 3)
WARNING_SECONDS = 10.0


class TrackerNode(Node):
    """Its callbacks only store messages. Another thread calls `track_next`."""

    def __init__(self) -> None:
        super().__init__(NODE_NAME, automatically_declare_parameters_from_overrides=True)
        settings = declare_settings(self)
        self.tracker, self.markers = load_tracker(settings), Markers()
        self.tracker.prepare(Frame(np.zeros(COMMON_IMAGE, np.uint8), 0.0))
        follow_changes(self, settings, partial(setattr, self.tracker, "settings"))
        self.warned_at: dict[str, float] = {}
        self.outlets = {
            topic: self.create_publisher(message_type(kind), topic, 10)
            for topic, kind in PUBLISHED.items()
        }
        self.image_topic, self.heard_at = self.resolve_topic_name("image"), time.monotonic()
        self.inbox = Inbox(Assembler(settings, self.image_topic, self.warn))
        self._subscribe(self.inbox, self.inbox.assembler)
        runtime = self.tracker.engine.runtime
        self.get_logger().info(
            f"tracking {self.image_topic} with {runtime.name} on {runtime.device}"
        )

    def _subscribe(self, inbox: Inbox, assembler: Assembler) -> None:
        on_static = inbox.guarded(partial(assembler.add_transforms, static=True))
        self.create_subscription(
            message_type("tf2_msgs/TFMessage"), "/tf_static", on_static, LATCHED
        )
        inputs = [
            ("tf2_msgs/TFMessage", "/tf", assembler.add_transforms, 100),
            ("sensor_msgs/CameraInfo", "camera_info", assembler.add_camera_info, 1),
            ("sensor_msgs/CameraInfo", "depth/camera_info", assembler.add_depth_info, 1),
            (image_type(self.resolve_topic_name("depth")), "depth", assembler.add_depth, 5),
            ("sensor_msgs/PointCloud2", "points", assembler.add_cloud, 2),
            (image_type(self.image_topic), "image", inbox.add_image, 2),
        ]
        for kind, topic, handler, depth in inputs:
            MatchingSubscription(self, kind, topic, inbox.guarded(handler), depth)

    def track_next(self, timeout: float) -> None:
        try:
            taken = self.inbox.take(timeout)
        except TrackerError as error:
            self.warn("image", f"dropping an image: {error}")
            return
        if taken:
            self._publish(*taken)
            self.heard_at = time.monotonic()
        elif time.monotonic() - self.heard_at > WARNING_SECONDS:
            self.warn("image", f"no image on {self.image_topic}")

    def warn(self, subject: str, text: str) -> None:
        now = time.monotonic()
        if now - self.warned_at.get(subject, -np.inf) > WARNING_SECONDS:
            self.warned_at[subject] = now
            self.get_logger().warning(text)

    def _publish(self, frame: Frame, header: Any) -> None:
        result = self.tracker.update(frame)
        if result.overflow:
            self.warn("overflow", f"{result.overflow} objects found no slot: raise max_tracks")
        outputs = Outputs(make, result, header, self.tracker.settings.world_frame)
        builders: dict[str, Callable[[], Any]] = {
            "~/tracks": outputs.tracks,
            "~/detections": outputs.detections,
            "~/detections_3d": outputs.detections_3d,
            "~/markers": partial(self.markers.update, outputs),
        }
        if (transforms := outputs.transforms()).transforms:
            self.outlets["/tf"].publish(transforms)
        for topic, build in builders.items():
            if self.outlets[topic].get_subscription_count():
                self.outlets[topic].publish(build())
