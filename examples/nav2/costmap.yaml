# Merge this into your Nav2 parameters, keeping your own layers in `plugins`.
# Tracks get a layer of their own, so that wiping it leaves what your other sensors saw.
# It is not in the global costmap, where the person who is followed would block the goal.
local_costmap:
  local_costmap:
    ros__parameters:
      plugins: [voxel_layer, track_layer, inflation_layer]
      track_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        combination_method: 1
        observation_sources: tracks clearing
        tracks:
          topic: /planet_tracker/obstacles
          data_type: PointCloud2
          marking: true
          clearing: false
          min_obstacle_height: 0.0
          max_obstacle_height: 2.0
          obstacle_max_range: 5.0
        # The layer clears only along rays, and clears before it marks. These rays wipe all of it,
        # if they reach a little farther than the marking does.
        clearing:
          topic: /planet_tracker/clearing
          data_type: PointCloud2
          marking: false
          clearing: true
          min_obstacle_height: -100.0
          max_obstacle_height: 100.0
          raytrace_max_range: 6.0
