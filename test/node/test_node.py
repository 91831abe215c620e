"""The node in its own process, over real DDS."""

import signal
import subprocess
import time
from dataclasses import fields

import cv2
import numpy as np
import pytest
from helpers import ROOT, table, write_detections
from live import (
    call,
    diagnostics,
    make,
    message_type,
    node_process,
    parameters,
    rclpy,
    running,
    set_parameter,
)
from malformed import is_finite, spoil
from robot import seen

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene, patrol
from planet_tracker_ros.messages.inputs import messages_of
from planet_tracker_ros.messages.making import time_message
from planet_tracker_ros.messages.publication import PUBLISHED
from planet_tracker_ros.messages.track_array import result_from
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker

TOPICS = [topic for topic in PUBLISHED if topic != "~/labels"]
SMALL = ToyScene([Board(5, 1, name="dog"), Board(5, -1, present=(0.2, 9))], size=(128, 96))


def test_the_node_publishes_what_the_library_tracks_and_serves_requests(tmp_path):
    scene = patrol()
    detections = write_detections(scene, 12, tmp_path / "det.txt")
    frames = [scene.frame(number) for number in range(1, 13)]
    with running(parameters(detector=detections, camera_timeout=99), topics=TOPICS) as player:
        arrays, heard = [player.play(frame) for frame in frames[:9]], player.heard
        assert not call(player, "planet_tracker_msgs/SelectTarget", "select_target", id=9).success
        assert call(player, "planet_tracker_msgs/SelectTarget", "select_target", id=2).id == 2
        heard.clear()
        arrays.append(player.play(frames[9]))
        player.wait_until(lambda: len(heard) == len(TOPICS) and len(heard["/tf"].transforms) == 3)
        last = dict(heard)
        assert call(player, "std_srvs/Trigger", "reset").success
        assert [track.id for track in player.play(frames[10]).tracks] == [4, 5, 6]

        latched = rclpy.qos.QoSProfile(
            depth=1, durability=rclpy.qos.DurabilityPolicy.TRANSIENT_LOCAL
        )
        labels = []
        player.create_subscription(
            message_type("vision_msgs/LabelInfo"), "planet_tracker/labels", labels.append, latched
        )
        player.wait_until(lambda: labels)
        lost = messages_of(make, frames[11])["camera_info"]
        player.outlets["camera_info"].publish(lost)
        player.pause(0.2)
        player.play(scene.frame(13))
        player.pause(0.1)
        values = diagnostics(player)
    assert [entry.class_name for entry in labels[0].class_map] == ["object"]
    assert [values[key] for key in ("tracked", "lost", "runtime", "geometry_source")] == [
        "12",
        "1",
        "torch",
        "depth",
    ]

    tracker = load_tracker(Settings(detector=str(detections), runtime="torch", device="cpu"))
    expected = table([tracker.update(frame) for frame in frames[:10]])
    np.testing.assert_allclose(table([result_from(a, "odom") for a in arrays]), expected, atol=0.01)
    tracks, flat, solid = arrays[-1].tracks, last["~/detections"], last["~/detections_3d"]
    assert (flat.header.frame_id, solid.header.frame_id) == ("camera_optical", "odom")
    assert [(d.id, d.bbox) for d in flat.detections] == [(str(t.id), t.box) for t in tracks]
    assert [d.bbox.center.position for d in solid.detections] == [t.position for t in tracks]
    links = [(t.child_frame_id, t.transform.translation.x) for t in last["/tf"].transforms]
    assert links == [(f"track_{t.id}", t.position.x) for t in tracks]
    assert [t.child_frame_id for t in tracks] == [name for name, _ in links]
    assert last["~/target"].pose.position == tracks[1].position


@pytest.mark.parametrize("first", ["RELIABLE", "BEST_EFFORT"])
def test_reliable_or_best_effort_cameras_started_before_or_after_the_node_are_matched(first):
    def quality(name):
        return rclpy.qos.QoSProfile(depth=5, reliability=rclpy.qos.ReliabilityPolicy[name])

    def matched(name):
        found = player.get_subscriptions_info_by_topic("/image")
        return [each.qos_profile.reliability.name for each in found] == [name]

    second = ({"RELIABLE", "BEST_EFFORT"} - {first}).pop()
    with running(parameters(), qos=quality(first)) as player:
        assert matched(first)
        assert len(player.send(seen(SMALL, 1, make)).tracks) == 1
        player.destroy_publisher(player.outlets["image"])
        # This one is compressed, although its name does not say so.
        kind = "sensor_msgs/CompressedImage"
        player.outlets["image"] = player.create_publisher(
            message_type(kind), "image", quality(second)
        )
        player.wait_until(lambda: matched(second))
        player.wait_for_tracker()
        messages, data = (
            seen(SMALL, 2, make),
            cv2.imencode(".png", SMALL.frame(2).image[..., ::-1])[1],
        )
        image = make(kind, header=messages["image"].header, format="png", data=data)
        assert [track.id for track in player.send(messages | {"image": image}).tracks] == [1]


def test_the_lifecycle_keeps_identities_counting_and_guards_the_parameters():
    def transition(identity):
        request = make("lifecycle_msgs/Transition", id=identity)
        return call(
            player, "lifecycle_msgs/ChangeState", "change_state", transition=request
        ).success

    def ids(number):
        return [track.id for track in player.send(seen(SMALL, number, make)).tracks]

    configure, cleanup, activate, deactivate = 1, 2, 3, 4
    with running(
        parameters(autostart="false", model="nowhere", camera_timeout=99), ready=False
    ) as player:
        names = [field.name for field in fields(Settings)]
        described = call(
            player, "rcl_interfaces/DescribeParameters", "describe_parameters", names=names
        )
        for field, about in zip(fields(Settings), described.descriptors, strict=True):
            assert about.description and about.additional_constraints
            assert bool(about.integer_range or about.floating_point_range) == (
                field.type in ("int", "float")
            )
        assert [transition(activate), transition(configure)] == [False, False]
        assert set_parameter(player, "model", "").successful
        assert transition(configure)
        assert not player.outlets["image"].get_subscription_count()
        assert transition(activate)
        player.wait_for_tracker()
        assert ids(1) == [1]
        for name, value, reason in [
            ("memory_stride", 0, "out of range"),
            ("entry_threshold", "high", "must be a number from 0 to 1"),
            ("max_tracks", 5, "only while the node is unconfigured"),
        ]:
            assert reason in set_parameter(player, name, value).reason
        assert set_parameter(player, "classes", "dog").successful
        assert set_parameter(player, "exit_threshold", 0).successful
        assert [ids(number) for number in (5, 6)] == [[1], [1]]
        assert call(player, "planet_tracker_msgs/SelectTarget", "select_target", id=1).success
        assert transition(deactivate)
        player.wait_until(lambda: not player.heard["~/tracks"].tracks)
        player.wait_until(lambda: not player.outlets["image"].get_subscription_count())
        assert transition(cleanup)
        assert set_parameter(player, "max_tracks", 5).successful
        assert [transition(configure), transition(activate)] == [True, True]
        player.wait_for_tracker()
        assert ids(7) == [2]
        assert diagnostics(player)["target"] == "none"


def test_simulation_time_decides_when_tracks_expire_and_malformed_input_is_survived():
    def tick(seconds):
        clock.publish(make("rosgraph_msgs/Clock", clock=time_message(make, seconds)))

    with running(
        parameters(use_sim_time="true", camera_timeout=0.2, tracker_megapixels=0.02), topics=TOPICS
    ) as player:
        clock = player.create_publisher(message_type("rosgraph_msgs/Clock"), "/clock", 1)
        player.outlets["points"] = player.create_publisher(
            message_type("sensor_msgs/PointCloud2"), "points", 5
        )
        player.send(seen(SMALL, 1, make))
        player.pause(1)
        assert player.heard["~/tracks"].tracks
        player.wait_until(lambda: tick(5) or not player.heard["~/tracks"].tracks)

        rng = np.random.default_rng(0)
        for number in range(2, 100):
            for topic, message in spoil(seen(SMALL, number, make), make, rng).items():
                if isinstance(message, player.outlets[topic].msg_type):
                    player.outlets[topic].publish(message)
            player.pause(0.03)
            assert all(is_finite(player.heard[t]) for t in player.heard.keys() - {"/tf"})
        assert player.send(seen(SMALL, 130, make)).tracks


@pytest.mark.parametrize("seconds", [0.4, 1.0, 2.5])
def test_ctrl_c_during_start_up_exits_with_0(seconds):
    with node_process(parameters(), cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        time.sleep(seconds)
        for _ in range(2):  # as under ros2 launch
            process.send_signal(signal.SIGINT)
            time.sleep(0.05)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 0


def fails_with(**settings):
    with node_process(
        parameters(**settings), cwd=ROOT, stderr=subprocess.PIPE, text=True
    ) as process:
        (line,) = process.communicate(timeout=90)[1].splitlines()
    assert process.returncode == 1
    return line


def test_a_bad_parameter_stops_the_start_with_one_line():
    assert "unknown setting" in fails_with(memory_strid=3)
    assert "exit_frames must be" in fails_with(exit_frames=0)


def test_cuda_asked_for_and_missing_fails_the_start_with_the_reason(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "finds no CUDA device" in fails_with(device="cuda")
