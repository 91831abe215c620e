import numpy as np
import pytest

from planet_tracker_ros.training.scenes.bodies import ray_lengths


@pytest.mark.parametrize(
    ("origin", "ray", "length"),
    [
        ((10, 0, -0.5), (-1, 0, 0), 8),  # the bumper
        ((10, 0, 0.5), (-1, 0, 0), 9),  # the cabin
        ((0, 10, 0.5), (0, -1, 0), 9.2),  # the side
        ((0, 0, 10), (0, 0, -1), 9.25),  # the roof
        ((1.5, 0, 10), (0, 0, -1), 10),  # the bonnet
    ],
)
def test_a_ray_stops_at_the_surface(origin, ray, length):
    body = np.array([[2, 0.8, 0.75]]), np.array([0.5])
    assert ray_lengths(np.array([origin]), np.array([ray]), *body) == pytest.approx([length])
