"""A gate against regressions, a little below what the shipped weights score."""

import json

import pytest
from sequences import HALL, KITTI, MOT16, PAN

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.tracker import Tracker


@pytest.fixture(autouse=True)
def export_only_what_runs(monkeypatch):
    monkeypatch.setattr(Tracker, "prepare", lambda *_: None)


@pytest.mark.parametrize(
    ("sequence", "runtime", "hota", "switches", "metres"),
    # Each other image shape would take a minute to export.
    [(HALL, "auto", 74, 9, 0.1), (PAN, "torch", 59, 9, 0.2), (KITTI, "torch", 57, 2, 0.5)],
)
def test_bags_keep_their_identities_and_positions(data, sequence, runtime, hota, switches, metres):
    scores = sequence.measure(data, {"runtime": runtime})
    assert scores["HOTA"] >= hota
    assert scores["switches"] <= switches
    assert scores["metres"] <= metres
    assert scores["in_ellipse"] >= 85


def test_a_carried_camera_is_tracked_with_four_detector_runs_a_second(data, tmp_path):
    settings = ["--set=detector=det/det.txt", "--set=detector_period=0.25", "--set=runtime=torch"]
    assert main(["eval", str(data / MOT16.name), "--out", str(tmp_path), "--end=8", *settings]) == 0
    [line] = json.loads((tmp_path / "scores.json").read_text())["sequences"]
    assert line["scores"]["HOTA"] >= 49
