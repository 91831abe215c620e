# An OAK-D under depthai_ros_driver 2's camera.launch.py.
planet_tracker_topics:
  ros__parameters:
    image: /oak/rgb/image_raw
    depth: /oak/stereo/image_raw
/**:
  ros__parameters:
    geometry: depth
    max_range: 12.0
