# A ZED under zed_wrapper 5.1 or later, which also publishes odom.
# With an earlier one, add image:=/zed/zed_node/rgb/image_rect_color.
planet_tracker_topics:
  ros__parameters:
    image: /zed/zed_node/rgb/color/rect/image
    depth: /zed/zed_node/depth/depth_registered
/**:
  ros__parameters:
    geometry: depth
    max_range: 20.0
