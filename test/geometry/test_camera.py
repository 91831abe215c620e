import cv2
import numpy as np
import pytest

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera, ray_grid
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA, depth_ranging
from planet_tracker_ros.geometry.positions import Points
from planet_tracker_ros.geometry.upright import ROTATIONS, turned_boxes, turned_camera

AZURE = [4.7, 3.2, 4e-5, -6e-5, 0.17, 5.05, 4.8, 0.89]
PRISM_AND_TILT = [2e-3, -1e-3, 1e-3, 2e-3, 0.01, -0.02]
# The image's size, the focal length, the model, its coefficients, and the share that is valid.
LENSES = {
    "webcam": ((640, 480), 520, "plumb_bob", [0.12, -0.22, 1e-3, -2e-3, 0.08], 1),
    "EuRoC": ((752, 480), 458, "plumb_bob", [-0.2834, 0.074, 2e-4, 2e-5], 1),
    "KITTI": ((1392, 512), 984, "plumb_bob", [-0.373, 0.204, 2e-3, 1e-3, -0.072], 0.99),
    "120 degrees": ((1024, 1024), 504, "rational_polynomial", AZURE, 0.75),
    "tilted": ((1280, 720), 700, "rational_polynomial", AZURE + PRISM_AND_TILT, 0.9),
    "turns back": ((1280, 720), 800, "plumb_bob", [0.1, -0.29, -6e-3, -2e-3, 0], 0.9),
    "180 degrees": ((1000, 1000), 318, "equidistant", [0.0, 0, 0, 0], 0.75),
    "T265": ((848, 800), 286, "equidistant", [-0.006, 0.042, -0.039, 0.007, 0], 0.7),
}


def matrix(size, focal, shift=(0, 0)):
    (x, y), stretch = (np.array(size) - 1) / 2 + shift, 1.002
    return np.array([[focal, 0, x], [0, stretch * focal, y], [0, 0, 1]])


def lens(name, rng):
    size, focal, model, distortion, _ = LENSES[name]
    k = matrix(size, focal, rng.uniform(-8, 8, 2))
    return Camera.from_calibration(size, k, model, distortion), size, k


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", LENSES)
def test_round_trips_are_within_half_a_pixel_wherever_the_lens_is_valid(name, seed):
    rng = np.random.default_rng(seed)
    (camera, size, k), points = lens(name, rng), rng.uniform(0, 1, (3000, 2))
    rays = camera.rays(points)
    valid = camera.is_valid(points, rays)
    project = cv2.fisheye.projectPoints if camera.fisheye else cv2.projectPoints
    theirs = project(rays[:, None], np.zeros(3), np.zeros(3), k, np.array(camera.distortion))[0]
    assert np.isfinite(rays).all() and valid.mean() >= LENSES[name][-1]
    for pixels in (theirs[:, 0] + 0.5, camera.project(7 * rays) * size):
        assert np.abs(pixels - points * size)[valid].max() < 0.5


def test_no_ray_of_a_polynomial_that_turns_back_is_far_from_its_neighbours():
    camera, *_ = lens("turns back", np.random.default_rng(0))
    rays = camera.rays(np.linspace([0, 0], [1, 1], 500))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    assert np.degrees(np.linalg.norm(np.diff(rays, axis=0), axis=1)).max() < 2


@pytest.mark.parametrize("name", ["turns back", "180 degrees"])
def test_there_is_no_position_where_the_lens_is_not_valid(name):
    camera, *_ = lens(name, np.random.default_rng(0))
    valid = depth_ranging(np.ones((9, 9)), camera, LEVEL_CAMERA, (64, 64)).point_map()[3]
    assert (valid[0, 0], valid[32, 32], ray_grid(camera, (64, 64))[2, 0, 0]) == (0, 1, 0)
    centres = np.array([[0.005, 0.005, 5, 0.1], [0.5, 0.5, 5, 0.1]])
    points = Points.lift(centres, np.full((2, 4), 0.1), camera, 80)
    assert (points.deviations > 0).tolist() == [False, True]


def test_a_fisheye_measures_an_object_near_its_rim_at_its_true_height():
    camera, *_ = lens("180 degrees", np.random.default_rng(0))
    centre = 5 * np.array([[np.sin(1.2), 0, np.cos(1.2)]])
    top, foot = camera.project(centre + [[0, -0.85, 0], [0, 0.85, 0]])
    assert (foot - top)[1] / camera.scales(centre)[0, 1] == pytest.approx(1.7, abs=0.05)


@pytest.mark.parametrize("name", ["webcam", "120 degrees", "T265"])
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_camera_sees_the_same_rays(name, turns):
    rng = np.random.default_rng(turns)
    (camera, *_), boxes = lens(name, rng), rng.uniform(0.2, 0.8, (50, 4))
    rays = turned_camera(camera, turns).rays(turned_boxes(boxes, turns)[:, :2])
    np.testing.assert_allclose(rays, ROTATIONS[turns].apply(camera.rays(boxes[:, :2])), atol=1e-5)
    np.testing.assert_allclose(turned_boxes(turned_boxes(boxes, turns), -turns), boxes)


@pytest.mark.parametrize(
    ("k", "cause"),
    [
        (matrix((320, 240), 277), "for about 320x240 pixels"),
        (matrix((1280, 720), 900), "for about 1280x720 pixels"),
        (matrix((480, 640), 500), "for about 480x640 pixels"),
        (matrix((640, 480), 500).T, "transposed"),
        (np.diag([500.0, 500, 1]), "no optical centre"),
    ],
)
def test_a_matrix_that_cannot_be_this_images_is_refused(k, cause):
    with pytest.raises(TrackerError, match=cause):
        Camera.from_calibration((640, 480), k)


@pytest.mark.parametrize("shift", [(0, -240), (150, 0), (-200, 100), (300, 40), (30, -25)])
def test_a_cropped_cameras_centre_may_lie_anywhere_else(shift):
    camera = Camera.from_calibration((640, 480), matrix((640, 480), 500, shift))
    assert camera.centre == pytest.approx(0.5 + np.divide(shift, (640, 480)))
