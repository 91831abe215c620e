import re

import pytest
from helpers import write_detections, write_images

from planet_tracker_ros.checkup.stages import Stopwatch
from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.toy_scene import patrol

QUICK = ["--set=runtime=torch", "--set=detector_period=0.25", "--frames=10"]


def runs(text):
    return {
        stage: int(n) for stage, n in re.findall(r"^(\S.*?) +(\d+) +[\d.]+ +[\d.]+$", text, re.M)
    }


def test_each_stage_is_counted_on_the_generated_scene(capsys):
    assert main(["bench", *QUICK, "--set=detector=topic", "--objects=7"]) == 0
    text = capsys.readouterr().out
    assert [runs(text)[stage] for stage in ("decoder", "detector", "ID decoder")] == [10, 2, 2]
    assert "Tracks in a frame: 7." in text


def test_a_users_input_is_timed_to_its_end(tmp_path, capsys):
    boxes = write_detections(patrol(), 4, tmp_path / "det.txt")
    images = write_images(patrol(), 4, tmp_path / "images")
    assert main(["bench", str(images), *QUICK, f"--set=detector={boxes}"]) == 0
    text = capsys.readouterr().out
    assert runs(text)["reading the input"] == 4
    assert "Tracks in a frame: 3." in text


@pytest.mark.parametrize(
    "options", ["--frames 0", "--objects -1", "--size 0 4", "--size 9999 9999"]
)
def test_bad_options_are_refused(options, capsys):
    assert main(["bench", *options.split()]) == 1
    assert capsys.readouterr().err.startswith("error: ")


def test_an_inner_stage_is_not_counted_twice(monkeypatch):
    monkeypatch.setattr("time.perf_counter", iter([0, 1, 4, 10]).__next__)
    watch = Stopwatch()
    watch.timed("outer", watch.timed, "inner", lambda: None)
    monkeypatch.undo()
    assert watch.seconds == {"outer": [7], "inner": [3]}
