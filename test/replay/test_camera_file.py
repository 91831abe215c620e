import cv2
import numpy as np
import pytest

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.replay.camera_file import read_calibrated_size, read_camera

K = np.array([[500.0, 0, 320], [0, 510, 240], [0, 0, 1]])
D = [-0.2, 0.05, 1e-5, 0.002, 0.01, 0.1, 0, 0]
PLAIN = f"image_width: 640\nimage_height: 480\ncamera_matrix: {K.tolist()}\n"
KALIBR = """cam{0}:
  cam_overlaps: [1]
  camera_model: pinhole
  distortion_coeffs: [-0.2, 0.05, 1.0e-05, 0.002]
  distortion_model: {1}
  intrinsics: [500, 510, 320, 240]
  resolution: [640, 480]
  rostopic: /cam{0}/image_raw
"""


def camera(model, count):
    return Camera.from_calibration((640, 480), K, model, D[:count])


def typed(folder, text):
    (folder / "camera.yaml").write_text(text)
    return folder / "camera.yaml"


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
@pytest.mark.parametrize(
    ("names", "count", "more", "model"),
    [
        (("camera_matrix", "distortion_coefficients"), 5, {"fisheye_model": 0}, "plumb_bob"),
        (("camera_matrix", "distortion_coefficients"), 4, {"fisheye_model": 1}, "equidistant"),
        (("cameraMatrix", "distCoeffs"), 8, {"time": "Tue 5 Jan"}, "rational_polynomial"),
        (("K", "D"), 5, {"dist_coeffs_std_dev": np.ones(5)}, "plumb_bob"),
    ],
)
def test_opencvs_calibration_files_are_read(tmp_path, suffix, names, count, more, model):
    path = tmp_path / f"camera.{suffix}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    values = {"image_width": 640, "image_height": 480, names[0]: K, names[1]: np.array([D[:count]])}
    for name, value in (values | more).items():
        storage.write(name, value)
    storage.release()
    assert (read_camera(path), read_calibrated_size(path)) == (camera(model, count), (640, 480))


def test_kalibrs_camera_chains_are_read_and_of_two_cameras_one_is_chosen(tmp_path):
    assert read_camera(typed(tmp_path, KALIBR.format(0, "radtan"))) == camera("plumb_bob", 4)
    path = typed(tmp_path, KALIBR.format(0, "radtan") + KALIBR.format(1, "equidistant"))
    assert read_camera(path, "cam1") == camera("equidistant", 4)
    with pytest.raises(TrackerError, match="--camera-name .*: cam0, cam1"):
        read_camera(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + f"distorsion: {D[:5]}", "line 4: distorsion may hold distortion"),
        (PLAIN + f"kappa: {D[:5]}", "kappa may hold"),
        (PLAIN + "k1: -0.2", "k1 may hold"),
        (PLAIN + "lens: {k1: -0.2}", "k1 may hold"),
        (PLAIN + "D: [0, 0, 0, 0, 0]\nradial: [-0.2, 0.1]", "radial may hold"),
        (PLAIN + f"D: {D[:5]}\nk4: 0.1", "k4 may hold"),
        (PLAIN + f"D: {D[:5]}\ndist: {D}", "D and dist disagree"),
        (PLAIN + f"D: {D[:4]}", "add distortion_model"),
        (PLAIN + f"distortion_coefficients: {D[:4]}\nmodel: fisheye", "add distortion_model"),
        (KALIBR.format(0, "fov"), "distortion model 'fov'"),
        (KALIBR.format(0, "radtan").replace("pinhole", "omni"), "must be pinhole, not omni"),
    ],
    ids=range(11),
)
def test_what_may_be_distortion_is_never_passed_over(tmp_path, text, cause):
    with pytest.raises(TrackerError, match=cause):
        read_camera(typed(tmp_path, text))
