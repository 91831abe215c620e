import numpy as np
import pytest
from helpers import make
from malformed import is_finite, spoil
from robot import Robot, seen

from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.messages.clouds import decode_cloud

SCENE = patrol((160, 120))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("seed", "geometry"), [*enumerate(["depth", "cloud", "ground", "auto"])])
def test_malformed_input_never_fails_the_tracker_or_gives_nan(seed, geometry, monkeypatch):
    monkeypatch.setattr("planet_tracker_ros.node.inbox.LONGEST_WAIT", 0)
    rng, robot = np.random.default_rng(seed), Robot(geometry=geometry, tracker_megapixels=0.02)
    for number in range(1, 151):
        robot.send(spoil(seen(SCENE, number % 40 + 1), make, rng))
    assert all(is_finite(message) for messages in robot.heard.values() for message in messages)
    assert all(len(decode_cloud(cloud)) == cloud.width for cloud in robot.heard["~/obstacles"])
    assert 0 < int(robot.value("rejected")) < 75
    assert any(track.has_position for array in robot.heard["~/tracks"] for track in array.tracks)
