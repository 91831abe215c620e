# The image's stamp. The frame is world_frame, or the camera's until TF reaches that.
std_msgs/Header header

Track[] tracks

uint32 overflow  # objects turned away in this image because every slot was taken
