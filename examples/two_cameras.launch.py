"""One tracker for each of two RealSense cameras, named front and rear.

Each numbers its own identities, so their TF frames are front_track_<id> and rear_track_<id>.
"""

from launch.actions import GroupAction, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

from launch import LaunchDescription
from planet_tracker_ros.files import shipped_file


def tracker_for(camera):
    arguments = {
        "preset": "realsense",
        "namespace": camera,
        "image": f"/camera/{camera}/color/image_raw",
        "depth": f"/camera/{camera}/depth/image_rect_raw",
        "tf_prefix": f"{camera}_",
    }
    source = PythonLaunchDescriptionSource(str(shipped_file("launch/tracker.launch.py")))
    # The group keeps one camera's arguments from the other.
    return GroupAction([IncludeLaunchDescription(source, launch_arguments=arguments.items())])


def generate_launch_description():
    return LaunchDescription([tracker_for("front"), tracker_for("rear")])
