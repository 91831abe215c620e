# A RealSense D400 under realsense2_camera's rs_launch.py. Its depth need not be aligned.
planet_tracker_topics:
  ros__parameters:
    image: /camera/camera/color/image_raw
    depth: /camera/camera/depth/image_rect_raw
/**:
  ros__parameters:
    geometry: depth
    max_range: 10.0
