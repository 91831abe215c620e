import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import ROOT, example, xyz
from live import call, make, parameters, running
from robot import seen
from scipy.spatial.transform import Rotation

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene


def test_px4s_odometry_becomes_east_north_up():
    """10 m north and 5 m up, heading east, with the nose 0.2 rad down."""
    attitude = np.roll(Rotation.from_euler("ZY", [np.pi / 2, -0.2]).as_quat(), 1)
    odometry = SimpleNamespace(
        pose_frame=1, position=[10, 0, -5], q=attitude, timestamp_sample=2_500_000
    )
    convert = example("px4_odometry_to_tf.py").transform_of
    link = convert(odometry, "odom", "base_link")
    axes = Rotation.from_quat(
        [*xyz(link.transform.rotation), link.transform.rotation.w]
    ).as_matrix()
    np.testing.assert_allclose(xyz(link.transform.translation), [0, 10, 5], atol=1e-9)
    np.testing.assert_allclose(axes.T[:2], [[np.cos(0.2), 0, -np.sin(0.2)], [0, 1, 0]], atol=1e-9)
    assert (link.header.stamp.sec, link.header.stamp.nanosec) == (2, 500_000_000)
    odometry.position = [np.nan] * 3
    assert convert(odometry, "odom", "base_link") is None


def test_the_consumer_reads_our_outputs_with_ross_libraries():
    for name in ("cv_bridge", "sensor_msgs_py", "tf_transformations", "tf2_ros"):
        pytest.importorskip(name, reason=f"{name} comes only with a ROS install")
    scene = ToyScene([Board(5, 1)])
    command = [
        sys.executable,
        ROOT / "examples/consumer.py",
        "--ros-args",
        "-p",
        "base_frame:=odom",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as consumer:
        try:
            with running(parameters()) as player:
                for number in range(1, 20):
                    player.send(seen(scene, number, make))
                    call(player, "planet_tracker_msgs/SelectTarget", "select_target", id=1)
        finally:
            consumer.terminate()
        log = consumer.stderr.read()
    for news in ("m ahead, 1.0 m to the left", "bearing 11 degrees", "obstacle: 4.", "640x480"):
        assert news in log
