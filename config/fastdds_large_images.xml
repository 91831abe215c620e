<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's default shared memory is smaller than one image, so images and their neighbours get
     lost or late. The memory is the sender's: for the camera's driver, name this file in
     FASTRTPS_DEFAULT_PROFILES_FILE, or from Kilted on in FASTDDS_DEFAULT_PROFILES_FILE.
     UDP is left to ROS, which sets it up by ROS_AUTOMATIC_DISCOVERY_RANGE or ROS_LOCALHOST_ONLY. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
