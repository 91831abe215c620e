import subprocess
import sys
import time

import pytest
from helpers import ROOT
from live import Player, make, ros
from robot import seen

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene

SCENE = ToyScene([Board(5, 0)], size=(160, 120))


@pytest.mark.parametrize(
    ("missing", "status", "expected"),
    [
        (
            [],
            0,
            ["/image: 160x120 at", "TF places the camera in odom", "/depth: 100%", "use_sim_time"],
        ),
        (
            ["/tf", "depth"],
            1,
            ["no link from odom to camera_optical", "-> publish that link", "arrived on /depth"],
        ),
    ],
)
def test_the_doctor_finds_a_camera_and_says_what_to_change(missing, status, expected):
    command = [sys.executable, "-m", "planet_tracker_ros", "doctor", "--seconds", "2"]
    with ros(), subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as doctor:
        player, number = Player(doctor), 0
        while doctor.poll() is None:
            number += 1
            for topic, message in seen(SCENE, number, make).items():
                if topic not in missing:
                    player.outlets[topic].publish(message)
            time.sleep(0.1)
        report = doctor.stdout.read()
    assert doctor.returncode == status, report
    for text in ("the networks will run with", *expected):
        assert text in report
