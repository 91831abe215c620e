import pytest

from planet_tracker_ros.evaluation.positions import match_centres, position_scores
from planet_tracker_ros.evaluation.tracked import read_tracked
from planet_tracker_ros.evaluation.truth import read_truth

HEADER = "frame,stamp,id,state,left,top,width,height,x,y,z,vx,vy,xx,xy,yy\n"


def test_errors_are_horizontal_and_judged_by_the_stated_ellipse(tmp_path):
    frames = range(1, 5)
    (tmp_path / "gt.txt").write_text("".join(f"{n},7,10,10,20,40,1,1,1\n" for n in frames))
    (tmp_path / "centers.csv").write_text("".join(f"{n},7,{n},0,1\n" for n in frames))
    rows = (
        f"{n},{n / 2},1,visible,11,10,20,40,{n + 0.3},0.4,9,2.5,0,{v},0,{v}\n"
        for n, v in zip(frames, [0.05, 0.05, 0.05, 0.04], strict=True)
    )
    elsewhere = "2,1,2,visible,200,10,20,40,50,50,0,0,0,1,0,1\n"
    (tmp_path / "tracks.csv").write_text(HEADER + "".join(rows) + elsewhere)
    boxes = [f"{n},1,11,10,20,40\n" for n in frames]
    (tmp_path / "tracks.txt").write_text("".join(boxes) + "2,2,200,10,20,40\n")
    (tmp_path / "frames.csv").write_text(
        "frame,stamp\n" + "".join(f"{n},{n / 2}\n" for n in frames)
    )
    scores = position_scores(
        [match_centres(read_truth(tmp_path / "gt.txt"), read_tracked(tmp_path))]
    )
    expected = {"metres": 0.5, "metres_p95": 0.5, "in_ellipse": 75, "velocity_error": 0.5}
    assert scores == pytest.approx(expected)
