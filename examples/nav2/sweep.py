"""Publishes a ring round the robot. Its rays wipe a costmap layer, so old obstacles go."""

from contextlib import suppress

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from planet_tracker_ros.messages.clouds import cloud_message
from planet_tracker_ros.node.message_types import make

RADIUS, CELL = 6.0, 0.05  # metres: past the farthest marking, and the costmap's resolution


def ring():
    """Several cells thick, because the rays to a thin one would leave cells between them."""
    angles = np.arange(0, 2 * np.pi, CELL / RADIUS / 2)
    circle = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return np.vstack([(RADIUS - step * CELL) * circle for step in (0, 0.7, 1.4)])


def main():
    rclpy.init()
    node = rclpy.create_node("sweep")
    frame = node.declare_parameter("base_frame", "base_link").value
    publisher, points = node.create_publisher(PointCloud2, "sweep", 1), ring()

    def publish():
        header = Header(stamp=node.get_clock().now().to_msg(), frame_id=frame)
        publisher.publish(cloud_message(make, points, header))

    node.create_timer(0.1, publish)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
