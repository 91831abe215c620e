import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.image_motion import turn_between

CAMERA, NOBODY = Camera((1, 4 / 3)), np.zeros((0, 4))
MATRIX = np.array([[256, 0, 127.5], [0, 256, 95.5], [0, 0, 1]])


def texture(rng):
    layers = (cv2.resize(rng.random((3 * n, 4 * n)), (256, 192)) for n in (2, 6, 16))
    return (80 * sum(layers)).astype(np.uint8)


@pytest.mark.parametrize("seed", range(8))
def test_a_turn_is_recovered(seed):
    rng = np.random.default_rng(seed)
    before, turn = texture(rng), Rotation.from_rotvec(rng.normal(0, 0.025, 3)).as_matrix()
    now = cv2.warpPerspective(before, MATRIX @ turn @ np.linalg.inv(MATRIX), (256, 192))
    np.testing.assert_allclose(turn_between(before, now, NOBODY, CAMERA).rotation, turn, atol=3e-3)


def test_a_large_tracked_object_is_not_taken_for_the_background():
    before = texture(np.random.default_rng(0))
    now = before.copy()
    now[:, :170] = before[:, 6:176]
    masked, fooled = (
        turn_between(before, now, objects, CAMERA).rotation[0, 2]
        for objects in (np.array([[0.35, 0.5, 0.7, 1]]), NOBODY)
    )
    assert abs(masked) < 2e-3 < 0.015 < abs(fooled)


@pytest.mark.parametrize("before", [np.zeros((192, 256), np.uint8), np.zeros((96, 64), np.uint8)])
def test_a_blank_or_resized_image_means_no_turn(before):
    turn = turn_between(before, texture(np.random.default_rng(0)), NOBODY, CAMERA)
    assert (turn.rotation == np.eye(3)).all()
