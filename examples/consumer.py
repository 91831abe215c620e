"""Reads the tracker's outputs with cv_bridge, sensor_msgs_py, tf_transformations and tf2_ros."""

import math
from contextlib import suppress

import rclpy
from cv_bridge import CvBridge
from geometry_msgs.msg import PoseStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import Image, PointCloud2
from sensor_msgs_py.point_cloud2 import read_points
from tf2_ros import Buffer, TransformException, TransformListener
from tf_transformations import euler_from_quaternion

from planet_tracker_msgs.msg import TrackArray


class Consumer(Node):
    """Once a second, it logs the latest that it has learnt from each topic."""

    def __init__(self):
        super().__init__("consumer")
        self.base_frame = self.declare_parameter("base_frame", "base_link").value
        self.bridge, self.buffer, self.news = CvBridge(), Buffer(), {}
        self.listener = TransformListener(self.buffer, self)
        self.create_subscription(TrackArray, "planet_tracker/tracks", self.on_tracks, 10)
        self.create_subscription(PoseStamped, "planet_tracker/target", self.on_target, 10)
        self.create_subscription(PointCloud2, "planet_tracker/obstacles", self.on_obstacles, 10)
        self.create_subscription(Image, "planet_tracker/debug_image", self.on_image, 2)
        self.create_timer(1.0, self.report)

    def on_tracks(self, array):
        for track in (track for track in array.tracks if track.child_frame_id):
            with suppress(TransformException):  # a new frame may come after this message
                link = self.buffer.lookup_transform(self.base_frame, track.child_frame_id, Time())
                offset = link.transform.translation
                name = f"{track.class_name} {track.id}"
                self.news[name] = f"{offset.x:.1f} m ahead, {offset.y:.1f} m to the left"

    def on_target(self, target):
        turn = target.pose.orientation
        yaw = euler_from_quaternion([turn.x, turn.y, turn.z, turn.w])[2]
        self.news["target"] = f"bearing {math.degrees(yaw):.0f} degrees in {target.header.frame_id}"

    def on_obstacles(self, cloud):
        ranges = [math.hypot(*point) for point in read_points(cloud, ["x", "y", "z"])]
        self.news["nearest obstacle"] = f"{min(ranges):.1f} m" if ranges else "none"

    def on_image(self, message):
        height, width, _ = self.bridge.imgmsg_to_cv2(message, "bgr8").shape
        self.news["debug image"] = f"{width}x{height}"

    def report(self):
        while self.news:
            self.get_logger().info("{}: {}".format(*self.news.popitem()))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Consumer())
