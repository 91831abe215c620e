"""Has Nav2 follow the tracker's target, and stops the robot while the target is lost.

It never picks a target: call planet_tracker/select_target for that.
"""

from contextlib import suppress

import rclpy
from ament_index_python import get_package_share_directory
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

LOST_SECONDS = 2.0


class Follower(Node):
    def __init__(self):
        super().__init__("follower")
        trees = get_package_share_directory("nav2_bt_navigator") + "/behavior_trees"
        self.tree = self.declare_parameter("behavior_tree", f"{trees}/follow_point.xml").value
        self.navigator = ActionClient(self, NavigateToPose, "navigate_to_pose")
        self.updates = self.create_publisher(PoseStamped, "goal_update", 10)
        self.create_subscription(PoseStamped, "planet_tracker/target", self.on_target, 10)
        self.create_timer(0.5, self.steer)
        self.target, self.seen_at, self.request, self.outcome = None, None, None, None

    def on_target(self, target):
        self.target, self.seen_at = target, self.get_clock().now()
        self.updates.publish(target)

    def steer(self):
        if self.target is None or (self.request and not self.request.done()):
            return
        lost = (self.get_clock().now() - self.seen_at).nanoseconds > LOST_SECONDS * 1e9
        goal = self.request.result() if self.request else None
        if goal and goal.accepted:
            self.outcome = self.outcome or goal.get_result_async()
            if lost:
                self.get_logger().warning("the target is lost: stopping")
                goal.cancel_goal_async()
            if lost or self.outcome.done():
                self.request = self.outcome = None
        elif not lost and self.navigator.server_is_ready():
            goal = NavigateToPose.Goal(pose=self.target, behavior_tree=self.tree)
            self.request = self.navigator.send_goal_async(goal)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Follower())
