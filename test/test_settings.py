import re
from dataclasses import asdict, fields

import pytest
import yaml
from helpers import ROOT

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
