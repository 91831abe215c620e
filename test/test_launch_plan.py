from dataclasses import asdict

import pytest
import yaml
from helpers import ROOT

from planet_tracker_ros.config_files import shipped_configs
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.launch_plan import plan_launch
from planet_tracker_ros.launch_scope import nearest_on_stack, own_arguments, restore
from planet_tracker_ros.messages.publication import PUBLISHED
from planet_tracker_ros.settings import Settings


def plan(node="/planet_tracker", **arguments):
    return plan_launch(arguments, node)


def test_the_launch_file_has_no_defaults_of_its_own():
    assert (plan().parameters, plan().remappings, plan().rviz) == (asdict(Settings()), [], False)


def test_every_preset_names_a_camera_and_a_source_of_positions():
    assert list(shipped_configs("preset")) == ["drone", "ground_robot", "oak", "realsense", "zed"]
    for found in (plan(preset=name) for name in shipped_configs("preset")):
        topics = dict(found.remappings)
        assert topics["camera_info"] == topics["image"].rpartition("/")[0] + "/camera_info"
        assert found.settings.geometry == ("depth" if "depth" in topics else "ground")


def test_arguments_win_over_the_file_and_the_file_over_the_preset(tmp_path):
    sections = {
        "/**": {"ros__parameters": {"max_range": 5, "classes": "dog", "use_sim_time": True}},
        "rear": {"planet_tracker": {"ros__parameters": {"exit_frames": 3}}},
        "/front/planet_tracker": {"ros__parameters": {"exit_frames": 4}},
    }
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(sections))
    arguments = {"preset": "oak", "params": str(tmp_path / "p.yaml"), "classes": "cat"}
    found = plan(
        "/front/planet_tracker", depth="/d/z/compressedDepth", proposals="/yolo", **arguments
    )
    assert found.settings == Settings(
        detector="topic", geometry="depth", max_range=5, classes="cat", exit_frames=4
    )
    assert found.parameters["use_sim_time"]
    assert dict(found.remappings)["depth/camera_info"] == "/d/camera_info"


def test_a_bag_gives_its_topics_and_its_clock(data):
    found = plan(bag=str(data / "KITTI-drive" / "bag"))
    assert found.parameters["use_sim_time"]
    assert dict(found.remappings) == {
        "image": "/camera/color/image_raw/compressed",
        "camera_info": "/camera/color/camera_info",
        "points": "/lidar/points",
    }


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("preset", "nor one of drone"),
        ("bag", "does not exist"),
        ("params", "cannot read"),
        ("rviz", "true or false"),
        ("max_range", "a number"),
    ],
)
def test_a_bad_argument_is_named(name, cause):
    with pytest.raises(TrackerError, match=cause):
        plan(**{name: "nonsense"})


def test_rviz_shows_topics_that_the_node_publishes():
    config = yaml.safe_load((ROOT / "config" / "tracker.rviz").read_text())["Visualization Manager"]
    topics = {display["Topic"]["Value"] for display in config["Displays"] if "Topic" in display}
    assert (
        {"planet_tracker/markers"} < topics < {t.replace("~", "planet_tracker") for t in PUBLISHED}
    )


def test_installing_leaves_a_jetsons_torch_and_onnx_runtime_alone():
    from packaging.requirements import Requirement

    needs = {r.name: r for r in map(Requirement, (ROOT / "requirements.txt").read_text().split())}
    assert not any(name.startswith("onnxruntime") for name in needs)
    for build in ("2.5.0a0+872d972e41.nv24.08", "2.8.0"):
        assert needs["torch"].specifier.contains(build, prereleases=True)


TURTLEBOT = {"model": "standard", "namespace": "robot1", "autostart": "false", "rviz": "true"}


def test_a_parents_arguments_are_not_ours_but_for_its_clock():
    configurations = TURTLEBOT | {"use_sim_time": "true", "classes": "person", "other": "1"}
    given = own_arguments(configurations, passed=["classes", "other"])
    assert given == {"use_sim_time": "true", "classes": "person"}
    assert plan(**given).settings == Settings(classes="person")
    assert plan(**own_arguments({"model": "site"}, ["model"])).settings.model == "site"


def test_what_was_passed_to_us_is_gone_afterwards():
    passed = {"model": "site", "classes": "person", "launch-prefix": "gdb"}
    restore(configurations := TURTLEBOT | passed, TURTLEBOT, passed)
    assert configurations == TURTLEBOT | {"launch-prefix": "gdb"}


def test_the_innermost_include_is_found_on_the_stack():
    class Include(str):
        pass

    def visit(include, *nested):
        return visit(*nested) if nested else nearest_on_stack(Include)

    assert visit(Include("parent"), Include("ours"), None) == "ours"
    assert nearest_on_stack(Include) is None
