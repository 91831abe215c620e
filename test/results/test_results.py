import csv
import json
import signal
import subprocess
import sys
import time

import av
import numpy as np
import pytest
from helpers import ROOT, UPSTREAM
from mcap.reader import make_reader
from recordings import scene_rows, write_bag
from robot import Robot
from rosbags.highlevel import AnyReader

from planet_tracker_ros.bags.storage import Storage
from planet_tracker_ros.bags.types import type_store
from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.toy_scene import patrol

SCENE = patrol((320, 240))
OPTIONS = ["--video", "--bag", "--set=detector=topic", "--set=runtime=torch", "--set=max_tracks=8"]


def test_two_runs_give_the_same_files_and_the_bag_holds_what_the_node_publishes(tmp_path):
    bag = write_bag(tmp_path / "bag", scene_rows(SCENE, 6))
    first, second = tmp_path / "first", tmp_path / "second"
    for out in (first, second):
        assert main(["track", str(bag), "--out", str(out), *OPTIONS]) == 0
    for name in (
        "tracks.txt",
        "tracks.csv",
        "frames.csv",
        "tracks.mp4",
        "tracks_bag/tracks_bag.mcap",
    ):
        assert (first / name).read_bytes() == (second / name).read_bytes()

    robot = Robot()
    robot.play(SCENE, range(1, 7))
    with AnyReader([first / "tracks_bag"]) as reader:
        hashes = {c.msgtype.split("/")[-1]: c.digest for c in reader.connections}
        assert (
            hashes.items()
            >= {name: f"RIHS01_{digest}" for name, digest in UPSTREAM.items()}.items()
        )
        for connection in (c for c in reader.connections if not c.topic.endswith("labels")):
            published = robot.heard[connection.topic.replace("/planet_tracker", "~")]
            expected = [bytes(type_store().serialize_cdr(m, connection.msgtype)) for m in published]
            assert [bytes(data) for *_, data in reader.messages([connection])] == expected
    with (first / "tracks_bag" / "tracks_bag.mcap").open("rb") as file:
        messages = list(make_reader(file, validate_crcs=True).iter_messages())
    assert {(schema.encoding, channel.message_encoding) for schema, channel, _ in messages} == {
        ("ros2msg", "cdr")
    }
    assert len(messages) == 6 * 5 + 5 + 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_valid_files_marked_as_partial(tmp_path, stop):
    bag, out = write_bag(tmp_path / "bag", scene_rows(SCENE, 200)), tmp_path / "out"
    command = [sys.executable, "-m", "planet_tracker_ros", "track", bag, "--out", out, *OPTIONS]
    with subprocess.Popen([*command, "--set=tracker_megapixels=0.05"], cwd=ROOT) as process:
        while process.poll() is None and not (out / "frames.csv").exists():
            time.sleep(0.05)
        while process.poll() is None and (out / "frames.csv").read_text().count("\n") < 120:
            time.sleep(0.01)
        process.send_signal(stop)
    summary, rows = (
        json.loads((out / "summary.json").read_text()),
        np.loadtxt(out / "tracks.txt", delimiter=","),
    )
    assert summary["partial"]
    assert 119 <= rows[-1, 0] < 200
    with (out / "tracks.csv").open() as file:
        assert {len(row) for row in csv.reader(file)} == {25}
    with av.open(str(out / "tracks.mp4")) as video:
        pictures = sum(1 for _ in video.decode(video=0))
    recorded = Storage(out / "tracks_bag", lambda *_: None).count("/planet_tracker/tracks")
    if stop == signal.SIGINT:
        assert (process.returncode, pictures, recorded) == (
            130,
            summary["frames"],
            summary["frames"],
        )
    assert pictures >= 90 and recorded > 30
