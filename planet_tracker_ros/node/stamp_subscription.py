"""Hears every camera_info, where the calibration needs only the last."""

from rclpy.node import Node

from planet_tracker_ros.node.losses import Losses
from planet_tracker_ros.node.subscriptions import INFO, Offer, Subscription
from planet_tracker_ros.topics import Topics


def subscribe_to_stamps(node: Node, losses: Losses, topics: Topics) -> Subscription:
    return Subscription(node, topics.camera_info, Offer(INFO), losses.add_camera_info, depth=30)
