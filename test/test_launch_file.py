"""The launch file under ROS's own launch, with its nodes noted instead of started."""

import pytest
from helpers import ROOT

launch = pytest.importorskip("launch.actions", reason="launch comes only with a ROS install")

from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import Node

from launch import LaunchDescription, LaunchService
from planet_tracker_ros.node.dds_profile import profile_variable

OURS = str(ROOT / "launch" / "tracker.launch.py")
TURTLEBOT = {"model": "standard", "namespace": "robot1", "autostart": "false", "rviz": "true"}


@pytest.fixture
def run(monkeypatch):
    """It gives each node's arguments, and the configurations that are left at the end."""
    nodes = []

    def note(node, init=Node.__init__, **named):
        values = {n: getattr(v, "value", v) for n, v in named["parameters"][0].items()}
        nodes.append(named | values)
        init(node, **named)

    monkeypatch.setattr(Node, "__init__", note)
    monkeypatch.setattr(Node, "execute", lambda *_: None)

    def run(*actions):
        service = LaunchService()
        service.include_launch_description(LaunchDescription(actions))
        assert service.run() == 0
        return nodes, service.context.launch_configurations

    return run


def include(path=OURS, **arguments):
    source = AnyLaunchDescriptionSource(str(path))
    return launch.IncludeLaunchDescription(source, launch_arguments=arguments.items())


def declared(values):
    return [launch.DeclareLaunchArgument(n, default_value=value) for n, value in values.items()]


def test_a_parents_arguments_are_not_ours_but_for_its_clock(run):
    parents = TURTLEBOT | {"use_sim_time": "true"}
    [node], left = run(*declared(parents), include(max_tracks="7"))
    assert (node["model"], node["namespace"], node["autostart"]) == ("", None, True)
    assert (node["use_sim_time"], node["max_tracks"]) == (True, 7)
    assert left == parents


def test_what_is_passed_is_taken_and_reaches_no_later_file(run):
    nav2 = {"autostart": "true", "use_sim_time": "false", "namespace": ""}
    ours = include(model="site", autostart="false", namespace="front")
    (first, second), left = run(*declared({"model": "standard"}), ours, include(), *declared(nav2))
    assert (first["model"], first["autostart"], first["namespace"]) == ("site", False, "front")
    assert (second["model"], second["autostart"], second["namespace"]) == ("", True, None)
    assert left == {"model": "standard", **nav2}


def test_a_parents_command_line_is_not_ours_however_it_includes_us(run, tmp_path):
    (tmp_path / "robot.launch.xml").write_text(
        f'<launch><group><include file="{OURS}"><arg name="max_tracks" value="7"/></include>'
        "</group></launch>"
    )
    parent = include(tmp_path / "robot.launch.xml", model="lite")
    nodes, _ = run(parent, launch.OpaqueFunction(function=lambda _: [include(max_tracks="7")]))
    assert [(node["model"], node["max_tracks"]) for node in nodes] == [("", 7)] * 2


def test_the_example_starts_a_tracker_for_each_camera(run):
    nodes, _ = run(include(ROOT / "examples" / "two_cameras.launch.py"))
    assert [node["namespace"] for node in nodes] == ["front", "rear"]


def test_the_node_and_rviz_get_the_shipped_profile_unless_the_user_has_one(run, monkeypatch):
    monkeypatch.setenv(profile_variable(), "mine.xml")
    run(include(rviz="true"))
    monkeypatch.delenv(profile_variable())
    nodes, _ = run(include(rviz="true"))
    ours = {profile_variable(): str(ROOT / "config" / "fastdds_large_images.xml")}
    assert [node["additional_env"] for node in nodes] == [{}, {}, ours, ours]


def test_show_args_lists_the_arguments():
    description = AnyLaunchDescriptionSource(OURS).try_get_launch_description_without_context()
    assert {"preset", "model"} < {each.name for each in description.get_launch_arguments()}
