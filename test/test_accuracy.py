"""A gate against regressions, a little below what the shipped weights score."""

import pytest
from sequences import HALL, MOT16, PAN


@pytest.mark.parametrize(("sequence", "hota", "metres"), [(HALL, 70, 0.2), (PAN, 52, 0.3)])
def test_bags_keep_their_identities_and_positions(data, sequence, hota, metres):
    scores = sequence.measure(data, {})
    assert scores["HOTA"] >= hota
    assert scores["metres"] <= metres


def test_a_carried_camera_is_tracked_with_four_detector_runs_a_second(data):
    assert MOT16.measure(data, {"detector_period": 0.25})["HOTA"] >= 45
