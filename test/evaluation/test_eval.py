import json
import os
import subprocess
import sys
from collections import Counter
from html.parser import HTMLParser
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, write_images
from recordings import write_labels, write_sequence

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.evaluation.workers import Failure, workers
from planet_tracker_ros.parameter_file import read_settings
from planet_tracker_ros.proposals.det_file import DetectionFile

SCENE, FRAMES = patrol((320, 240)), 8
FAST = ["--set=detector=det.txt", "--set=runtime=torch", "--set=max_tracks=8"]
HOSTILE = "<img src=x onerror=alert(1)> é"
HEAD = """
import sys, ray
cluster = ray.init("local", num_cpus=4, object_store_memory=10**8, include_dashboard=False)
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


def evaluate(*arguments, status=0):
    assert main(["eval", *arguments, "--out", "out", *FAST]) == status
    scores = json.loads(Path("out/scores.json").read_text())
    return {(line["sequence"], line["run"]): line["scores"] for line in scores["sequences"]}


class Report(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.text, self.sources = Counter(), "", []
        self.feed(Path("out/report.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_a_run_stands_beside_another_trackers_and_a_recorded_bags(capsys):
    folder = write_sequence(Path(HOSTILE), SCENE, FRAMES)
    assert (
        main(["track", str(folder), "--out", "live", "--bag", *FAST[1:], "--set=detector=topic"])
        == 0
    )
    rows = np.loadtxt(folder / "gt/gt.txt", delimiter=",")[:, :7]
    rows[(rows[:, 0] > 4) & (rows[:, 1] == 2), 1] = 9
    Path("other.txt").write_text(
        "\ufeffframe,id\r\n" + "".join(", ".join(map(str, row)) + "\r\n\r\n" for row in rows)
    )
    scores = evaluate(
        HOSTILE,
        "--compare",
        "other.txt",
        "--compare",
        "live",
        "--compare",
        "<b>bag=live/tracks_bag",
    )
    ours, other, files, bag = scores.values()
    assert (ours["HOTA"] > 80, ours["switches"], ours["metres"] < 0.3) == (True, 0, True)
    assert (other["DetA"], other["switches"], "metres" in other) == (100, 1, False)
    assert [bag[name] for name in ("HOTA", "metres")] == pytest.approx(
        [files["HOTA"], files["metres"]], abs=1e-3
    )
    assert f"{ours['HOTA']:.1f}" in capsys.readouterr().out
    report = Report()
    assert (
        HOSTILE in report.text and "<b>bag" in report.text and "frame 5: 2 becomes 9" in report.text
    )
    assert [report.tags[tag] for tag in ("img", "b", "script", "svg")] == [2, 0, 0, 4 * 2 + 2]
    assert all(source.startswith(("data:", "#")) for source in report.sources)


def test_without_ground_truth_the_report_has_the_map_and_the_timeline():
    bag = (write_sequence(Path("labelled"), SCENE, FRAMES) / "bag").rename("plain")
    Path("labelled/det.txt").rename("det.txt")
    assert set(evaluate(str(bag))["plain", "planet_tracker"]) == {"identities", "milliseconds"}
    assert "From above" in Report().text and "Identities by frame" in Report().text


def test_only_the_span_is_scored():
    write_images(SCENE, FRAMES, write_labels(Path("s"), SCENE, FRAMES) / "img1")
    Path("s/seqinfo.ini").write_text("\ufeff[Sequence]\r\n\r\n  frameRate = 15 \r\n")
    assert evaluate("s", "--start", "0.2")["s", "planet_tracker"]["MOTA"] == 100
    assert np.loadtxt("out/s/planet_tracker/tracks.txt", delimiter=",")[0, 0] == 4


def test_a_sweep_detects_once_and_writes_the_best_as_a_parameter_file(monkeypatch):
    asked, propose = Counter(), DetectionFile.propose
    monkeypatch.setattr(
        DetectionFile, "propose", lambda self, f: asked.update([f.number]) or propose(self, f)
    )
    write_sequence(Path("s"), SCENE, FRAMES)
    scores = evaluate("s", "--sweep", "entry_threshold=1,0.5", "--sweep", "memory_stride=3,4")
    assert [each["HOTA"] > 0 for each in scores.values()] == [False, False, True, True]
    assert asked == dict.fromkeys(range(1, FRAMES + 1), 1)
    best = read_settings(Path("out/best.yaml"))
    assert (best.entry_threshold, best.max_tracks, best.detector) == (
        0.5,
        8,
        "facebook/detr-resnet-50",
    )


def write_tree():
    for name in ("day 2/b", "day 10/a", "day 10/bad"):
        write_sequence(Path("tree", name), SCENE, FRAMES)
    Path("tree/day 10/bad/bag/bag.mcap").write_bytes(b"nonsense")


def test_one_bad_bag_fails_alone_and_a_rerun_skips_what_is_finished(capsys):
    write_tree()
    assert [name for name, _ in evaluate("tree", "--jobs=2", status=1)] == ["day 2/b", "day 10/a"]
    assert "error: day 10/bad: cannot read the bag" in capsys.readouterr().err
    assert "day 10/bad failed" in Report().text

    finished, partial = (
        Path("out", name, "planet_tracker/summary.json") for name in ("day 2/b", "day 10/a")
    )
    partial.write_text(partial.read_text().replace('"partial": false', '"partial": true'))
    Path("tree/day 10/bad/bag/bag.mcap").write_bytes(Path("tree/day 2/b/bag/bag.mcap").read_bytes())
    written = finished.stat().st_mtime_ns
    assert len(evaluate("tree", "--jobs=1")) == 3
    assert not json.loads(partial.read_text())["partial"]
    evaluate("tree", "--jobs=1", "--set=exit_frames=3", status=1)
    assert "results of other settings or input: give --overwrite" in capsys.readouterr().err
    assert finished.stat().st_mtime_ns == written


def test_a_job_that_crashes_takes_no_other_with_it():
    with workers(2, "") as team:
        crashed, other = team(eval, ["__import__('os')._exit(1)", "1 + 1"])
    assert (type(crashed), other) == (Failure, 2)


def test_sequences_run_on_a_real_local_ray(tmp_path, monkeypatch):
    if not find_spec("ray"):
        pytest.skip("Ray is an optional extra")
    # Keep it on this machine: on the loopback, and with a cluster file, without which it would
    # ask the clouds' metadata services where it is.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    for name, value in {
        "HOME": tmp_path,
        "RAY_USAGE_STATS_ENABLED": 0,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": 0,
    }.items():
        monkeypatch.setenv(name, str(value))
    write_tree()
    with subprocess.Popen(
        [sys.executable, "-c", HEAD],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd="/",
    ) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        command = [
            sys.executable,
            "-m",
            "planet_tracker_ros",
            "eval",
            "tree",
            "--out",
            "out",
            *FAST,
        ]
        done = subprocess.run([*command, "--ray", address], capture_output=True, text=True)
    assert "error: day 10/bad: cannot read the bag" in done.stderr
    scores = json.loads(Path("out/scores.json").read_text())
    assert [line["scores"]["HOTA"] > 80 for line in scores["sequences"]] == [True, True]
