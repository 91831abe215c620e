"""Publishes PX4's odometry as TF from odom to base_link. It needs px4_msgs.

PX4 counts north, east, down and forward, right, down; ROS counts east, north, up and forward,
left, up. Its stamps are ROS's only while UXRCE_DDS_SYNCT is on, as it is by default.
"""

from contextlib import suppress

import numpy as np
import rclpy
from geometry_msgs.msg import TransformStamped
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

NED, FRD = 1, 2  # VehicleOdometry's pose frames
FLIP = Rotation.from_euler("x", np.pi)
WORLDS = {NED: Rotation.from_euler("z", np.pi / 2) * FLIP, FRD: FLIP}


def transform_of(odometry, parent, child):
    """None while the estimator has no pose."""
    if (
        odometry.pose_frame not in WORLDS
        or not np.isfinite([*odometry.position, *odometry.q]).all()
    ):
        return None
    world, link = WORLDS[odometry.pose_frame], TransformStamped(child_frame_id=child)
    link.header.frame_id = parent
    link.header.stamp = Time(nanoseconds=1000 * odometry.timestamp_sample).to_msg()
    move, turn = link.transform.translation, link.transform.rotation
    move.x, move.y, move.z = world.apply(np.array(odometry.position, float)).tolist()
    attitude = Rotation.from_quat(np.roll(odometry.q, -1))  # PX4 puts w first
    turn.x, turn.y, turn.z, turn.w = (world * attitude * FLIP).as_quat().tolist()
    return link


def main():
    from px4_msgs.msg import VehicleOdometry

    rclpy.init()
    node = rclpy.create_node("px4_odometry_to_tf")
    parent = node.declare_parameter("odom_frame", "odom").value
    child = node.declare_parameter("base_frame", "base_link").value
    publisher = node.create_publisher(TFMessage, "/tf", 100)

    def relay(odometry):
        if link := transform_of(odometry, parent, child):
            publisher.publish(TFMessage(transforms=[link]))

    node.create_subscription(
        VehicleOdometry, "fmu/out/vehicle_odometry", relay, qos_profile_sensor_data
    )
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
