# One calibrated camera on a robot on level ground, under usb_cam or v4l2_camera.
# TF must give the camera's height and pitch.
planet_tracker_topics:
  ros__parameters:
    image: /image_raw
/**:
  ros__parameters:
    geometry: ground
    # The floor's z in odom. It is minus the wheel's radius if odom starts at the axle.
    ground_height: 0.0
    max_range: 15.0
