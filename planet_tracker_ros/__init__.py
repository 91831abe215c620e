"""World-grounded multi-object tracking for ROS 2."""
