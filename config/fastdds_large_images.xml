<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's default shared memory is smaller than one image, so images and their neighbours get
     lost or late. Name this file in FASTRTPS_DEFAULT_PROFILES_FILE for the camera and the tracker;
     from Kilted on, in FASTDDS_DEFAULT_PROFILES_FILE. -->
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
