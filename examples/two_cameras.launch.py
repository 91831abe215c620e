"""One tracker for each of two RealSense cameras, named front and rear.

Each numbers its own identities, so their TF frames are front_track_<id> and rear_track_<id>.
"""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

from launch import LaunchDescription
from planet_tracker_ros.files import shipped_file


def tracker_for(camera):
    arguments = {
        "preset": "realsense",
        "namespace": camera,
        "image": f"/camera/{camera}/color/image_raw",
        "depth": f"/camera/{camera}/depth/image_rect_raw",
        "tf_prefix": f"{camera}_",
        "params": LaunchConfiguration("params"),
    }
    source = PythonLaunchDescriptionSource(str(shipped_file("launch/tracker.launch.py")))
    return IncludeLaunchDescription(source, launch_arguments=arguments.items())


def generate_launch_description():
    params = DeclareLaunchArgument("params", default_value="", description="Settings for both.")
    return LaunchDescription([params, tracker_for("front"), tracker_for("rear")])
