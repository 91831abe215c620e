"""The node in its own process, over real DDS."""

import signal
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, table, write_detections

rclpy = pytest.importorskip("rclpy", reason="rclpy has wheels only for Linux on x86_64")

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene, patrol
from planet_tracker_ros.messages.track_array import result_from
from planet_tracker_ros.node.player import Player, node_process
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker


@contextmanager
def running(detections, *arguments, qos=10):
    rclpy.init()
    options = [
        "-p",
        f"detector:={detections}",
        "-p",
        "runtime:=torch",
        "-p",
        "device:=cpu",
        *arguments,
    ]
    try:
        with node_process(options, cwd=ROOT) as process:
            player = Player(process, qos=qos, patience=90)
            yield player
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
    finally:
        rclpy.shutdown()


def set_parameter(player, name, value):
    client = player.create_client(SetParameters, "planet_tracker/set_parameters")
    assert client.wait_for_service(30)
    answer = client.call_async(
        SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    )
    player.wait_until(answer.done)
    return answer.result().results[0]


def stamps_of(heard):
    """Of the latest message on each topic but ~/tracks."""
    messages = [heard.get("~/detections"), heard.get("~/detections_3d")]
    messages += heard["~/markers"].markers[:1] if "~/markers" in heard else []
    messages += [t for t in heard["/tf"].transforms if t.child_frame_id == "track_1"]
    return [message and message.header.stamp for message in messages]


def test_the_node_publishes_what_the_library_tracks(tmp_path):
    scene = patrol()
    detections = write_detections(scene, 10, tmp_path / "det.txt")
    frames = [scene.frame(number) for number in range(1, 11)]
    with running(detections) as player:
        arrays = [player.play(frame) for frame in frames]
        stamp, heard = player.messages_of(frames[-1])["image"].header.stamp, player.heard
        player.wait_until(lambda: stamps_of(heard) == [stamp] * 4)
    tracker = load_tracker(Settings(detector=str(detections), runtime="torch", device="cpu"))
    expected = table([tracker.update(frame) for frame in frames])
    np.testing.assert_allclose(table([result_from(a, "odom") for a in arrays]), expected, atol=0.01)

    tracks, flat, solid = arrays[-1].tracks, heard["~/detections"], heard["~/detections_3d"]
    assert (flat.header.frame_id, solid.header.frame_id) == ("camera_optical", "odom")
    assert [(d.id, d.bbox) for d in flat.detections] == [(str(t.id), t.box) for t in tracks]
    assert [d.bbox.center.position for d in solid.detections] == [t.position for t in tracks]
    links = [(t.child_frame_id, t.transform.translation.x) for t in heard["/tf"].transforms]
    assert links == [(f"track_{t.id}", t.position.x) for t in tracks]
    assert [m.text for m in heard["~/markers"].markers if m.ns == "label"] == [
        "object 1",
        "object 2",
        "object 3",
    ]


def test_a_best_effort_camera_without_tf_and_live_parameters(tmp_path):
    scene = ToyScene([Board(5, 1), Board(5, -1, present=(0.2, 9))], size=(128, 96))
    detections = write_detections(scene, 8, tmp_path / "det.txt")
    frames = [replace(scene.frame(number), pose=None) for number in range(1, 9)]
    with running(detections, "-p", "entry_threshold:=0", qos=qos_profile_sensor_data) as player:
        first = player.play(frames[0])
        assert first.header.frame_id == "camera_optical"
        assert [(t.has_position, t.has_velocity) for t in first.tracks] == [(True, False)]
        refusal = set_parameter(player, "memory_stride", 0)
        assert not refusal.successful
        assert "memory_stride must be" in refusal.reason
        assert not set_parameter(player, "max_tracks", 5).successful
        assert set_parameter(player, "entry_threshold", 1.0).successful
        assert [[t.id for t in player.play(f).tracks] for f in frames[1:]] == [[1]] * 7


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("memory_strid:=3", "unknown setting"), ("exit_frames:=0", "exit_frames must be")],
)
def test_a_bad_parameter_stops_the_start_with_one_line(setting, cause):
    with node_process(["-p", setting], cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        (line,) = process.communicate(timeout=90)[1].splitlines()
    assert process.returncode == 1
    assert cause in line
