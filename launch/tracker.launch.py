"""Starts the tracker node. Every setting is also an argument, as in classes:=person."""

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessIO
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.launch_plan import ARGUMENTS, READY, plan_launch
from planet_tracker_ros.parameter_file import NODE_NAME


def start(context):
    given = context.launch_configurations
    namespace = given["namespace"]
    pushed = "" if namespace.startswith("/") else given.get("ros_namespace", "")
    parts = (part.strip("/") for part in (pushed, namespace, NODE_NAME))
    plan = plan_launch(given, "/" + "/".join(filter(None, parts)))
    # launch_ros would read a text such as "0" as a number.
    values = {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in plan.parameters.items()
    }
    node = Node(
        package="planet_tracker_ros",
        executable="tracker_node",
        name=NODE_NAME,
        namespace=namespace or None,
        parameters=[values],
        remappings=plan.remappings,
        output="screen",
    )
    actions = [node]
    if plan.bag:
        # The delay lets the node discover the player.
        player = ["ros2", "bag", "play", str(plan.bag), "--clock", "100", "--delay", "2"]
        actions.insert(0, when_ready(node, player))
    if plan.rviz:
        viewer = Node(
            package="rviz2",
            executable="rviz2",
            namespace=namespace or None,
            arguments=[
                "-d",
                str(shipped_file("config/tracker.rviz")),
                "-f",
                plan.settings.world_frame,
            ],
            parameters=[{"use_sim_time": plan.parameters.get("use_sim_time", False)}],
        )
        actions.append(viewer)
    return actions


def when_ready(node, command):
    """A first start takes a minute, and a bag would be over by then."""
    waiting = [ExecuteProcess(cmd=command, output="screen")]

    def hear(event):
        return waiting.pop() if waiting and READY.encode() in event.text else None

    return RegisterEventHandler(OnProcessIO(target_action=node, on_stdout=hear, on_stderr=hear))


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
