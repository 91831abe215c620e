rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 133333333
  files:
  - duration:
      nanoseconds: 133333333
    message_count: 18
    path: tracks_bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 18
  relative_file_paths:
  - tracks_bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /planet_tracker/labels
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:
        {nsec: 854775807, sec: 9223372036}\n  depth: 1\n  durability: 1\n  history:
        1\n  lifespan: {nsec: 854775807, sec: 9223372036}\n  liveliness: 1\n  liveliness_lease_duration:
        {nsec: 854775807, sec: 9223372036}\n  reliability: 1"
      serialization_format: cdr
      type: vision_msgs/msg/LabelInfo
      type_description_hash: 
        RIHS01_3d37df4015cdf660cc851c51897f2acd957e1ca6205ba0a99aebffb9406b0783
  - message_count: 3
    topic_metadata:
      name: /planet_tracker/tracks
      offered_qos_profiles: ''
      serialization_format: cdr
      type: planet_tracker_msgs/msg/TrackArray
      type_description_hash: 
        RIHS01_fb363f9cc4bce4d176904201ae97a805a83635bf6166565b83692ebba0375b45
  - message_count: 3
    topic_metadata:
      name: /planet_tracker/detections
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection2DArray
      type_description_hash: 
        RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968
  - message_count: 3
    topic_metadata:
      name: /planet_tracker/detections_3d
      offered_qos_profiles: ''
      serialization_format: cdr
      type: vision_msgs/msg/Detection3DArray
      type_description_hash: 
        RIHS01_793f5eab9595ac1c0da07873cc859db42eae51f0ee76056db8562515d830e018
  - message_count: 3
    topic_metadata:
      name: /planet_tracker/obstacles
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: 
        RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  - message_count: 3
    topic_metadata:
      name: /planet_tracker/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: visualization_msgs/msg/MarkerArray
      type_description_hash: 
        RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
  - message_count: 2
    topic_metadata:
      name: /tf
      offered_qos_profiles: ''
      serialization_format: cdr
      type: tf2_msgs/msg/TFMessage
      type_description_hash: 
        RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
  version: 8
