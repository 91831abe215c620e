import numpy as np
import pytest

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.proposals.det_file import DetectionFile

CLEAN = "1,-1,11,21,20,40,0.6\n2,-1,1,1,5,5,0.7\n1,-1,51,1,10,10,0.9\n"


def proposals(tmp_path, text):
    (tmp_path / "det.txt").write_bytes(text.encode())
    return DetectionFile(tmp_path / "det.txt").propose(Frame(np.zeros((100, 200, 3), np.uint8), 0))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Frame,id,left,top,width,height,score\n" + CLEAN.replace(",", " , "),
        "My detections\n\nimage number;track;x;y;w;h;confidence\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",-1,-1,-1\n"),
    ],
)
def test_boxes_count_from_one_and_the_best_comes_first(tmp_path, text):
    expected = [[55 / 200, 0.05, 0.05, 0.1], [0.1, 0.4, 0.1, 0.4]]
    np.testing.assert_allclose(proposals(tmp_path, text).boxes, expected)


def test_saturating_scores_are_calibrated(tmp_path):
    assert proposals(tmp_path, CLEAN).logits[0] > 2
    assert proposals(tmp_path, CLEAN + "3,-1,1,1,5,5,0.999\n").logits[0] < 0


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("3,-1,1,1,5", "line 4"),
        ("3;-1;1,5;1;5;5;0,9", "line 4"),
        ("3,-1,1,1,5,nan,1", "line 4"),
        ("0,-1,1,1,5,5,1", "line 4: frame must be a whole number from 1"),
        ("3,-1,1,1,5,5,87", "line 4: score must be a number from 0 to 1, and is '87'"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    with pytest.raises(TrackerError, match=cause):
        proposals(tmp_path, CLEAN + row)
