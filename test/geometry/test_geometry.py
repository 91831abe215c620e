import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from planet_tracker_ros.geometry.bearings import Bearings
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.kalman import Filters
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA, ground_ranging
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.registration import register_depth

MATRIX = np.array([[500.0, 0, 310], [0, 505, 245], [0, 0, 1]])
ROW = np.array([0])


@pytest.mark.parametrize(
    ("model", "distortion", "project"),
    [
        ("plumb_bob", [-0.15, 0.06, 0.001, -0.002, 0], cv2.projectPoints),
        ("equidistant", [0.02, -0.01, 0.003, 0], cv2.fisheye.projectPoints),
    ],
)
def test_the_camera_agrees_with_opencv(model, distortion, project):
    camera = Camera.from_calibration((640, 480), MATRIX, model, distortion)
    rays = np.column_stack([np.random.default_rng(0).uniform(-0.4, 0.4, (50, 2)), np.ones(50)])
    pixels = project(rays[:, None], np.zeros(3), np.zeros(3), MATRIX, np.array(distortion))[0][:, 0]
    np.testing.assert_allclose(camera.project(3 * rays) * (640, 480) - 0.5, pixels, atol=1e-6)
    np.testing.assert_allclose(camera.rays((pixels + 0.5) / (640, 480)), rays, atol=1e-4)


def test_the_ground_ends_at_the_horizon():
    pose = Pose(translation=np.array([7.0, -3, 2.5])) @ LEVEL_CAMERA
    _, _, z, valid = ground_ranging(
        pose.translation[2] - 1, Camera((1, 1)), pose, (8, 8)
    ).point_map()
    assert valid.mean(1).tolist() == [0] * 4 + [1] * 4
    np.testing.assert_allclose(z[4:], -1.5, rtol=1e-5)


def test_rays_within_a_degree_of_the_horizon_meet_no_ground():
    pose = Pose(translation=np.array([0, 0, 0.2])) @ LEVEL_CAMERA
    valid = ground_ranging(pose.translation[2], Camera((1, 1)), pose, (1, 200)).point_map()[3, :, 0]
    assert np.degrees((np.argmax(valid) + 0.5) / 200 - 0.5) == pytest.approx(1.1, abs=0.2)


def test_depth_from_another_viewpoint_shifts_by_its_parallax():
    depth = np.full((120, 160), 8, np.float32)
    depth[:, 64:96] = 2
    camera = Camera((1, 4 / 3))
    moved = register_depth(depth, camera, camera, Pose(translation=np.array([0.2, 0, 0])))
    near = (np.flatnonzero(moved[30] == 2) + 0.5) / moved.shape[1]
    assert (near.min(), near.max()) == pytest.approx((0.5, 0.7), abs=0.01)


def test_a_box_is_carried_all_the_way_round():
    camera, box, bearings = Camera((0.8, 1.1)), np.array([[0.55, 0.4, 0.1, 0.3]]), Bearings(1)
    bearings.start(ROW, box, camera)
    turn = Pose(Rotation.from_euler("y", np.pi / 4).as_matrix())
    for step in range(1, 9):
        bearings.predict(ROW, 0.1, turn, np.array([np.inf]))
        assert (0 < bearings.boxes(camera)[0, 0] < 1) == (step == 8)
    np.testing.assert_allclose(bearings.boxes(camera), box, atol=1e-9)


def test_a_box_doubles_at_half_the_range():
    camera, bearings = Camera((1, 1)), Bearings(1)
    bearings.start(ROW, np.array([[0.5, 0.5, 0.1, 0.2]]), camera)
    bearings.predict(ROW, 0.1, Pose(translation=np.array([0, 0, -2.0])), np.array([4.0]))
    np.testing.assert_allclose(bearings.boxes(camera), [[0.5, 0.5, 0.2, 0.4]])


def test_the_filter_learns_a_velocity_and_grows_unsure_unobserved():
    filters, noise, slow = (
        Filters(1, np.array([1e3])),
        np.full((1, 1, 1), 0.01),
        np.full((1, 1), 0.1),
    )
    filters.start(ROW, np.zeros((1, 1)), noise, np.full((1, 1), 3.0))
    for step in range(1, 30):
        filters.predict(ROW, 0.1, slow, slow)
        filters.correct(ROW, np.array([[0.15 * step]]), noise)
    observed = filters.variances.item()
    filters.predict(ROW, 2, slow, slow)
    assert filters.velocities.item() == pytest.approx(1.5, abs=0.02)
    assert filters.drifts.item() == pytest.approx(3, abs=0.05)
    assert filters.variances.item() > 5 * observed
