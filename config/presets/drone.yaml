# One calibrated camera that looks down or ahead, over level ground.
# examples/px4_odometry_to_tf.py gives TF from PX4.
planet_tracker_topics:
  ros__parameters:
    image: /camera/image_raw
/**:
  ros__parameters:
    geometry: ground
    # The ground's z in odom: 0 if the drone took off from it.
    ground_height: 0.0
    max_range: 200.0
    classes: person,bicycle,car,motorcycle,bus,truck,boat
    # Frames for all the traffic would crowd a radio link.
    tf_frames: target
    # For objects under about 25 pixels, on a GPU:
    # detector_tiles: 4
    # detector_midpoint: 0.3
    # tracker_megapixels: 2.0
