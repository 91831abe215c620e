"""Starts the tracker node. Every setting is also an argument, as in classes:=person."""

from dataclasses import fields
from pathlib import Path

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from planet_tracker_ros.settings import Settings

ARGUMENTS = {
    "image": ("image", "Image topic; a name that ends in /compressed is a CompressedImage."),
    "camera_info": ("", "Its CameraInfo topic. Empty means the one beside the image."),
    "depth": ("depth", "Depth topic; it may end in /compressedDepth."),
    "depth_info": ("", "Its CameraInfo topic. Empty means the one beside the depth."),
    "points": ("points", "A lidar's PointCloud2 topic, used when there is no depth."),
    "namespace": ("", "The node's namespace."),
    "params": ("", "A ROS parameter file. Arguments win over it."),
    "use_sim_time": ("", "true to follow /clock."),
}
# An empty default leaves a setting to the parameter file and the node.
SETTINGS = {field.name: ("", field.metadata["meaning"]) for field in fields(Settings)}


def info_beside(topic, default):
    base = topic.removesuffix("/compressed").removesuffix("/compressedDepth")
    return f"{base.rpartition('/')[0]}/camera_info" if "/" in base else default


def start_node(context):
    given = context.launch_configurations
    topics = {
        "image": given["image"],
        "camera_info": given["camera_info"] or info_beside(given["image"], "camera_info"),
        "depth": given["depth"],
        "points": given["points"],
        "depth/camera_info": given["depth_info"]
        or info_beside(given["depth"], "depth/camera_info"),
    }
    values = {name: ParameterValue(given[name], value_type=str) for name in SETTINGS if given[name]}
    if given["use_sim_time"]:
        values["use_sim_time"] = given["use_sim_time"].lower() in ("true", "1")
    files = [Path(given["params"]).expanduser()] if given["params"] else []
    if files and not files[0].is_file():  # launch_ros would only warn
        raise FileNotFoundError(f"the parameter file {files[0]} does not exist")
    node = Node(
        package="planet_tracker_ros",
        executable="tracker_node",
        name="planet_tracker",
        namespace=given["namespace"] or None,
        parameters=[*files, values],
        remappings=list(topics.items()),
        output="screen",
    )
    return [node]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in {**ARGUMENTS, **SETTINGS}.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start_node)])
