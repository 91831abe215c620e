import csv
import json
import os
import shutil
import socket
import subprocess
import sys
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest
from helpers import ROOT, true_rows, write_detections, write_images
from recordings import scene_rows, write_bag
from scipy.spatial.transform import Rotation

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene

SCENE = ToyScene([Board(5, 1), Board(6, -1, (0, 0.3))])
CAMERA = """
image_width: 640
image_height: 480
camera_matrix: {data: [512, 0, 319.5, 0, 512, 239.5, 0, 0, 1]}
"""


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_images(SCENE, 12, tmp_path / "séquence 1" / "img1")
    write_detections(SCENE, 12, tmp_path / "det.txt")
    return [
        "track",
        "séquence 1",
        "--out",
        "out",
        "--set",
        "detector=det.txt",
        "--set",
        "runtime=torch",
    ]


def test_a_folder_gives_all_its_outputs(command, tmp_path):
    (tmp_path / "séquence 1" / "seqinfo.ini").write_text("[Sequence]\nframeRate=15\n")
    (tmp_path / "séquence 1" / "img1" / "5.png").write_bytes(b"broken")
    (tmp_path / "camera.yaml").write_text(CAMERA)
    pose = [*SCENE.pose(0).translation, *Rotation.from_matrix(SCENE.pose(0).rotation).as_quat()]
    ground = ["--camera", "camera.yaml", "--pose", *map(str, pose), "--set", "geometry=ground"]
    assert main([*command, "--video", *ground]) == 0

    rows = np.loadtxt("out/tracks.txt", delimiter=",")
    assert sorted(set(rows[:, 0])) == [1, 2, 3, 4, *range(6, 13)]
    assert set(rows[:, 1]) == {1, 2}
    expected = sorted(box.tolist() for _, box in true_rows(SCENE, 12))
    np.testing.assert_allclose(sorted(rows[-2:, 2:6].tolist()), expected, atol=5)
    with open("out/tracks.csv") as file:
        last = list(csv.DictReader(file))[-2:]
    assert float(last[0]["stamp"]) == pytest.approx(11 / 15, abs=1e-5)
    assert sorted(float(row["x"]) for row in last) == pytest.approx([5, 6], abs=0.4)
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert (summary["frames"], summary["runtime"], summary["faults"]) == (11, "torch", {"image": 1})
    with av.open("out/tracks.mp4") as video:
        codec, pictures = video.streams.video[0].codec_context, list(video.decode(video=0))
    assert (codec.name, codec.pix_fmt, codec.width, len(pictures)) == ("h264", "yuv420p", 1120, 11)


def test_a_video_is_tracked(command):
    writer = cv2.VideoWriter("clip.avi", cv2.VideoWriter.fourcc(*"MJPG"), 15, SCENE.size)
    for number in range(1, 13):
        writer.write(SCENE.frame(number).image)
    writer.release()
    assert main(["track", "clip.avi", *command[2:]]) == 0
    assert np.loadtxt("out/tracks.txt", delimiter=",")[:, 1].tolist() == [1, 2] * 12
    assert main(["track", "clip.avi", *command[2:], "--start=0.2", "--end=0.4", "--overwrite"]) == 0
    assert np.loadtxt("out/tracks.txt", delimiter=",")[::2, 0].tolist() == [4, 5, 6]


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ([], "already holds results: give --overwrite"),
        (["--start", "5"], "no image that can be read from 5 s"),
        (["--set", "entry_treshold=0.5"], "did you mean entry_threshold"),
        (["--set", "exit_threshold=1.5"], "exit_threshold must be a number from 0 to 1"),
        (["--set", "model=nowhere.safetensors"], "nowhere.safetensors does not exist"),
        (["--set", "model=det.txt"], "not a tracker checkpoint"),
        (["--set", "detector=other.txt"], "cannot read other.txt"),
        (["--set", "detector=./other"], "no such folder"),
        (["--set", "geometry=ground"], "--camera and --pose"),
        (["--preset", "realsens"], "nor one of drone"),
        (["--params", "absent.yaml"], "cannot read absent.yaml"),
        (["--camera", "det.txt"], "det.txt must hold"),
    ],
)
def test_a_fault_is_one_line_and_keeps_old_results(command, extra, cause, capsys, tmp_path):
    shutil.copytree(ROOT / "test/results/release_0_1/s/exit_frames=3", tmp_path / "out")
    (tmp_path / "out" / "tracks.txt").write_text("old")
    assert main([*command, *extra, *["--overwrite"] * bool(extra)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "out" / "tracks.txt").read_text() == "old"


def test_an_unreachable_model_is_one_line(command):
    with socket.socket() as closed:  # bound, and not listening
        closed.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "PYTHONPATH": str(ROOT),
        }
        arguments = [
            sys.executable,
            "-m",
            "planet_tracker_ros",
            *command,
            "--set",
            "detector=some/model",
        ]
        done = subprocess.run(arguments, env=os.environ | hub, capture_output=True, text=True)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert line.startswith("error: cannot load the detector some/model")


def test_a_log_gets_no_progress_bar(command, capsys):
    assert main(command) == 0
    assert "frame/s" not in capsys.readouterr().err


def test_the_version_is_that_of_both_ros_packages(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    name, version = capsys.readouterr().out.split()
    manifests = [ROOT / "package.xml", ROOT / "planet_tracker_msgs" / "package.xml"]
    assert {ElementTree.parse(path).findtext("version") for path in manifests} == {version}
    assert name == "planet-tracker"


@pytest.mark.parametrize("name", ["track", "eval"])
def test_a_preset_gives_its_settings_and_picks_its_camera_from_a_bag(command, name, tmp_path):
    realsense = {
        "/image": "/camera/camera/color/image_raw",
        "/camera_info": "/camera/camera/color/camera_info",
        "/depth": "/camera/camera/depth/image_rect_raw",
    }
    rows = list(scene_rows(SCENE, 3))
    others = [row for row in scene_rows(ToyScene([]), 2) if row[0] in ("/image", "/depth")]
    write_bag(tmp_path / "two", [(realsense.get(t, t), *rest) for t, *rest in rows] + others)
    write_bag(tmp_path / "renamed", rows)
    for bag in ("two", "renamed"):
        options = ["--out", f"out/{bag}", *command[4:], "--set=max_range=9"]
        assert main([name, bag, "--preset", "realsense", *options]) == 0
        [path] = (tmp_path / "out" / bag).rglob("summary.json")
        summary = json.loads(path.read_text())
        assert (summary["frames"], summary["identities"]) == (3, 2)
        assert (summary["settings"]["geometry"], summary["settings"]["max_range"]) == ("depth", 9)
