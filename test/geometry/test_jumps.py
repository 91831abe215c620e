import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from planet_tracker_ros.geometry.jumps import Odometry
from planet_tracker_ros.geometry.pose import Pose


@pytest.mark.parametrize("seed", range(20))
def test_a_reset_is_noticed_and_motion_is_not(seed):
    rng, odometry, found = np.random.default_rng(seed), Odometry(), {}
    speed, turning, rate = rng.uniform(0, 30), rng.uniform(-0.4, 0.4), rng.choice([10, 30])
    place, time, origin = np.array([40.0, 9, 1]), 0.0, Pose()
    for number in range(40):
        step = rng.choice([1, 1, 1, 2]) / rate
        time += step
        turn = Rotation.from_euler("z", turning * time).as_matrix()
        place = place + step * speed * turn[:, 0]
        if number == 25:
            origin = Pose(turn, place).inverse()
        if expected := odometry.expected_instead(time, origin @ Pose(turn, place)):
            found[number] = expected.gap(Pose(turn, place))
    assert list(found) == [25]
    assert found[25][0] < 0.5
