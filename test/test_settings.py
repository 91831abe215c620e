import argparse
import re
from dataclasses import asdict, fields

import pytest
import yaml
from helpers import ROOT

from planet_tracker_ros.cli.options import add_settings_options, settings_from
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.parameter_file import read_settings
from planet_tracker_ros.settings import LIVE, Settings, allowed_values


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_tracks", "2.5"),
        ("max_tracks", True),
        ("max_range", "nan"),
        ("detector_period", -0.5),
        ("geometry", "lidar"),
        ("world_frame", ""),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(TrackerError, match=name):
        Settings().changed({name: value})


@pytest.mark.parametrize(
    "text",
    [
        "memory_stride: 6\nclasses: person,car",
        "\ufeff/**:\r\n  ros__parameters:\r\n    memory_stride: 6\r\n"
        "    classes: [person, car]\r\n    use_sim_time: true",
        "other: {ros__parameters: {speed: 1}}\n"
        "robot: {planet_tracker: {ros__parameters: {memory_stride: 6.0, classes: 'person,car'}}}",
    ],
)
def test_parameter_files_may_be_flat_or_for_ros(tmp_path, text):
    (tmp_path / "p.yaml").write_bytes(text.encode())
    assert read_settings(tmp_path / "p.yaml") == Settings(memory_stride=6, classes="person,car")


def sections(folder, *pairs):
    """A parameter file, from each node's name and its parameters."""
    lines = (f"{node}: {{ros__parameters: {{{values}}}}}\n" for node, values in pairs)
    (folder / "p.yaml").write_text("".join(lines))
    return folder / "p.yaml"


def test_a_wildcard_section_may_also_serve_other_nodes(tmp_path):
    others = "robot_name: r, mode: a, min_range: 1, max_angle: 2, odom_frame_id: o, gains: {p: 1}"
    path = sections(
        tmp_path,
        ("/**", f"{others}, max_range: 9"),
        ("/camera/**", "fps: 30"),
        ("/**", "frame_id: base"),
        ("planet_tracker", "classes: dog"),
    )
    for node in ("", "/planet_tracker"):
        assert read_settings(path, node=node) == Settings(max_range=9, classes="dog")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**: {ros__parameters: {max_rnage: 5}}", "did you mean max_range"),
        ("/**: {ros__parameters: {entry_thresh: 0.5}}", "did you mean entry_threshold"),
        ("/**: {ros__parameters: {class: dog}}", "did you mean classes"),
        ("/**: {ros__parameters: {Max-Tracks: 5}}", "unknown setting 'Max-Tracks'"),
        ("planet_tracker: {ros__parameters: {robot_name: r}}", "unknown setting 'robot_name'"),
        ("planet_traker: {ros__parameters: {classes: dog}}", "not planet_traker"),
        ("a: {planet_tracker_node: {ros__parameters: {}}}", "not planet_tracker_node"),
        ("planet_tracker: {ros_parameters: {classes: dog}}", "must be ros__parameters"),
        ("planet_tracker: {ros__params: {classes: dog}}", "must be ros__parameters"),
        ("planet_tracker: {classes: dog}", "classes must be under ros__parameters"),
    ],
)
def test_a_near_miss_in_a_shared_parameter_file_is_an_error(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(f"/*: {{ros__parameters: {{robot_name: r}}}}\n{text}")
    with pytest.raises(TrackerError, match=cause):
        read_settings(tmp_path / "p.yaml")


@pytest.mark.parametrize("rear", ["/rear/planet_tracker", "rear/**"])
def test_sections_for_two_trackers_are_not_blended_and_the_user_is_asked(tmp_path, rear):
    front = ("/front/planet_tracker", "classes: dog")
    path = sections(tmp_path, ("/**", "max_range: 9"), front, (rear, "exit_frames: 3"))
    parser = argparse.ArgumentParser()
    add_settings_options(parser)

    def settings(*more):
        return settings_from(parser.parse_args(["--params", str(path), *more]))

    with pytest.raises(TrackerError, match="--node: /front/planet_tracker, /rear/planet_tracker"):
        settings()
    assert settings("--node", "front/planet_tracker") == Settings(max_range=9, classes="dog")
    assert settings("--node", "/rear/planet_tracker") == Settings(max_range=9, exit_frames=3)
    with pytest.raises(TrackerError, match="no section for /left/planet_tracker"):
        settings("--node", "/left/planet_tracker")


def test_a_tracker_with_a_name_of_its_own_is_not_passed_over(tmp_path):
    path = sections(tmp_path, ("/**", "max_range: 9"), ("rear_tracker", "classes: dog"))
    with pytest.raises(TrackerError, match="--node: /rear_tracker"):
        read_settings(path)
    assert read_settings(path, node="/rear_tracker") == Settings(max_range=9, classes="dog")


def test_the_shipped_file_lists_every_default():
    content = yaml.safe_load((ROOT / "config" / "tracker.yaml").read_text())
    assert content["/**"]["ros__parameters"] == asdict(Settings())


def test_the_docs_give_every_setting_as_defined():
    page = (ROOT / "docs" / "settings.md").read_text().partition("## Detectors")[0]
    rows = re.findall(r"^\| `.*", page, re.MULTILINE)
    assert rows == [
        f"| `{one.name}` | `{one.default!r}` | {allowed_values(one)}"
        f"{'; live' * (one.name in LIVE)} | {one.metadata['meaning']} |"
        for one in fields(Settings)
    ]
