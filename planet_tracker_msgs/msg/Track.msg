uint8 VISIBLE = 0
uint8 HIDDEN = 1  # not seen in this image: the box and the position are predictions

uint32 id  # counts up from 1
string class_name
float64 score  # that it is real: the detector's calibrated confidence, over its last few boxes
uint8 state
bool confirmed  # the detector has seen it more than once
float64 age  # seconds since it was first seen

vision_msgs/BoundingBox2D box  # in the source image's pixels

# The centre, in the array's frame. All zero unless has_position.
bool has_position
geometry_msgs/Point position
float64[9] position_covariance
geometry_msgs/Vector3 size  # along that frame's axes; its depth is taken to equal its width

# All zero unless has_velocity, which needs the camera's pose.
bool has_velocity
geometry_msgs/Vector3 velocity
float64[9] velocity_covariance

# Its frame in TF at this stamp, or empty if it has none. It is track_<id> until 1,000 names have
# been given out. After that, a new track takes the name that has been unused the longest.
string child_frame_id
