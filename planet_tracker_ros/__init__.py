"""World-grounded multi-object tracking for ROS 2."""

__version__ = "0.2.0"
