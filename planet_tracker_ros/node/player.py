"""Plays frames to a tracker node in another process, as a robot's drivers would."""

import array
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import rclpy
from rclpy.node import Node
from rclpy.qos import QoSProfile
from scipy.spatial.transform import Rotation

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.node.message_types import make, message_type
from planet_tracker_ros.node.tracker_node import PUBLISHED
from planet_tracker_ros.parameter_file import NODE_NAME

CAMERA_FRAME = "camera_optical"
INPUTS = {
    "/tf": "tf2_msgs/TFMessage",
    "camera_info": "sensor_msgs/CameraInfo",
    "depth": "sensor_msgs/Image",
    "image": "sensor_msgs/Image",
}
START = 1.0  # seconds added to each stamp, since TF reads stamp 0 as "the latest"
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
    """`heard` keeps the latest message on each of the node's topics."""

    def __init__(
        self,
        process: subprocess.Popen,
        world_frame: str = "odom",
        qos: QoSProfile | int = 10,
        patience: float = PATIENCE,
    ) -> None:
        super().__init__("player")
        self.process, self.world_frame, self.patience = process, world_frame, patience
        self.heard: dict[str, Any] = {}
        self.outlets = {
            t: self.create_publisher(message_type(k), t, 100 if t == "/tf" else qos)
            for t, k in INPUTS.items()
        }
        for topic, kind in PUBLISHED.items():
            hear = lambda message, topic=topic: self.heard.update({topic: message})  # noqa: E731
            self.create_subscription(message_type(kind), topic.replace("~", NODE_NAME), hear, 10)
        self.wait_until(
            lambda: all(p.get_subscription_count() > (t == "/tf") for t, p in self.outlets.items())
        )
        settled = time.monotonic() + 1  # the node has to discover us as well
        self.wait_until(lambda: time.monotonic() > settled)

    def wait_until(self, done: Callable[[], Any]) -> None:
        deadline = time.monotonic() + self.patience
        while not done():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise TrackerError("the tracker node has stopped answering")
            rclpy.spin_once(self, timeout_sec=0.05)

    def play(self, frame: Frame) -> Any:
        """Publish one frame, and return the node's TrackArray for it."""
        self.heard.pop("~/tracks", None)
        for topic, message in self.messages_of(frame).items():
            self.outlets[topic].publish(message)
        self.wait_until(lambda: "~/tracks" in self.heard)
        return self.heard["~/tracks"]

    def messages_of(self, frame: Frame) -> dict[str, Any]:
        seconds, nanoseconds = divmod(round((START + frame.time) * 1e9), 10**9)
        stamp = make("builtin_interfaces/Time", sec=seconds, nanosec=nanoseconds)
        header, messages = make("std_msgs/Header", stamp=stamp, frame_id=CAMERA_FRAME), {}
        if frame.pose:
            messages["/tf"] = _transform(
                frame, make("std_msgs/Header", stamp=stamp, frame_id=self.world_frame)
            )
        if frame.camera:
            messages["camera_info"] = _camera_info(frame, header)
        if frame.depth is not None:
            messages["depth"] = _image(frame.depth.astype("<f4"), "32FC1", header)
        return {**messages, "image": _image(frame.image, "rgb8", header)}


def _image(pixels: np.ndarray, encoding: str, header: Any) -> Any:
    height, width = pixels.shape[:2]
    layout = {"height": height, "width": width, "step": pixels.nbytes // height}
    message = make("sensor_msgs/Image", header=header, encoding=encoding, **layout)
    message.data = array.array("B", pixels.tobytes())
    return message


def _camera_info(frame: Frame, header: Any) -> Any:
    camera, (width, height) = frame.camera, frame.size
    assert camera
    matrix = np.diag([*np.multiply(camera.focal, frame.size), 1])
    matrix[:2, 2] = np.multiply(camera.centre, frame.size) - 0.5
    lens = "rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob"
    return make(
        "sensor_msgs/CameraInfo",
        header=header,
        width=width,
        height=height,
        k=matrix.ravel(),
        distortion_model="equidistant" if camera.fisheye else lens,
        d=list(map(float, camera.distortion)),
    )


def _transform(frame: Frame, header: Any) -> Any:
    assert frame.pose
    pose = frame.world_from_odom @ frame.pose
    link = make("geometry_msgs/TransformStamped", header=header, child_frame_id=CAMERA_FRAME)
    move, turn = link.transform.translation, link.transform.rotation
    move.x, move.y, move.z = map(float, pose.translation)
    turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(pose.rotation).as_quat().tolist()
    return make("tf2_msgs/TFMessage", transforms=[link])
