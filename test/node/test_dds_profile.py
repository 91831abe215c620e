from pathlib import Path
from xml.etree import ElementTree

import pytest

from planet_tracker_ros.node.dds_profile import (
    profile_environment,
    profile_variable,
    shipped_profile,
)


@pytest.fixture(autouse=True)
def plain_ros(monkeypatch, tmp_path):
    monkeypatch.delenv(profile_variable())
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("distro", "name"), [("humble", "FASTRTPS"), ("lyrical", "FASTDDS")])
def test_the_shipped_profile_is_given_by_the_distributions_variable(distro, name, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", distro)
    assert profile_environment() == {f"{name}_DEFAULT_PROFILES_FILE": shipped_profile()}


@pytest.mark.parametrize(
    "own",
    [
        *("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"),
        *("FASTDDS_BUILTIN_TRANSPORTS", "DEFAULT_FASTRTPS_PROFILES.xml"),
    ],
)
def test_the_users_own_set_up_wins(own, monkeypatch):
    if own.endswith(".xml"):
        Path(own).touch()
    else:
        monkeypatch.setenv(own, "mine")
    assert profile_environment() == {}


def test_the_profile_adds_shared_memory_and_leaves_udp_and_discovery_to_ros():
    """Without built-in UDP no other machine is heard, and UDP of its own would pass localhost."""
    profiles = ElementTree.parse(shipped_profile())
    assert [kind.text for kind in profiles.findall(".//{*}type")] == ["SHM"]
    assert [part.tag.split("}")[1] for part in profiles.find(".//{*}rtps")] == ["userTransports"]
