"""Starts the tracker node. Every setting is also an argument, as in classes:=person."""

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessIO
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.launch_plan import ARGUMENTS, READY, plan_launch
from planet_tracker_ros.launch_scope import nearest_on_stack, own_arguments, restore
from planet_tracker_ros.node.dds_profile import profile_environment
from planet_tracker_ros.parameter_file import NODE_NAME


def start(context, first_include, before):
    """`before` has the configurations as they were when `first_include` read this file."""
    configurations = context.launch_configurations
    include = nearest_on_stack(IncludeLaunchDescription)
    passed = names_passed_by(include, context) if include else ARGUMENTS
    given = own_arguments(configurations, passed)
    actions = nodes_for(given, configurations.get("ros_namespace", ""))
    if others := [name for name in ARGUMENTS if configurations.get(name) and name not in given]:
        note = f"{NODE_NAME} ignores {', '.join(others)}, which its include does not pass to it"
        actions.insert(0, LogInfo(msg=note))
    if include and include is first_include:
        restore(configurations, before, passed)
    return actions


def names_passed_by(include, context):
    names = (normalize_to_list_of_substitutions(name) for name, _ in include.launch_arguments)
    return [perform_substitutions(context, name) for name in names]


def nodes_for(given, pushed_namespace):
    namespace = given.get("namespace", "")
    pushed = "" if namespace.startswith("/") else pushed_namespace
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
        additional_env=profile_environment(),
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
            remappings=[pair for pair in plan.remappings if pair[0].startswith("/tf")],
            parameters=[{"use_sim_time": plan.parameters.get("use_sim_time", False)}],
            additional_env=profile_environment(),
        )
        actions.append(viewer)
    return actions


def when_ready(node, command):
    """A first start takes a minute, and a bag would be over by then."""
    waiting = [ExecuteProcess(cmd=command, additional_env=profile_environment(), output="screen")]

    def hear(event):
        return waiting.pop() if waiting and READY.encode() in event.text else None

    return RegisterEventHandler(OnProcessIO(target_action=node, on_stdout=hear, on_stderr=hear))


def generate_launch_description():
    include, context = nearest_on_stack(IncludeLaunchDescription), nearest_on_stack(LaunchContext)
    before = dict(context.launch_configurations) if context else {}
    starter = OpaqueFunction(function=start, args=[include, before])
    if include:
        return LaunchDescription([starter])
    # These are for --show-args. The group drops their empty defaults again.
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in ARGUMENTS.items()
    ]
    return LaunchDescription([GroupAction(arguments), starter])
