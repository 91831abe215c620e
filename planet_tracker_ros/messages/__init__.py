"""ROS messages to plain data and back, for rclpy and for bags alike. Nothing here imports ROS."""
