"""Cameras, poses, point maps and motion. No ROS and no I/O."""
