"""The forms that other programs keep a frame's parts in, to the tracker's own.

Each function returns its argument at once if that already has the tracker's form.
"""

import math
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import FARTHEST, Pose

MAX_SECONDS = 1e10  # later than any ROS stamp
MAX_FOCAL = 100.0  # in image sizes, which is a field of view of half a degree
MAX_CLOUD_COLUMNS = 8
ROTATION_TOLERANCE = 0.01


def as_array(value: Any, name: str, dtype: Any = None) -> np.ndarray:
    try:
        return np.asarray(value, dtype)
    except (TypeError, ValueError, RuntimeError) as error:  # the last is PyTorch's
        raise TrackerError(f"{name} must be an array of numbers: {first_line(error)}") from error


def as_seconds(value: Any, name: str) -> float:
    try:
        seconds = float(value)
    except (TypeError, ValueError) as error:
        raise TrackerError(f"{name} must be a number of seconds, not {value!r}") from error
    if not abs(seconds) < MAX_SECONDS:
        raise TrackerError(f"{name} must be finite, and in seconds, not {seconds:g}")
    return seconds


def as_image(value: Any) -> np.ndarray:
    """From RGB, RGBA or grey."""
    if getattr(value, "mode", None) in ("P", "CMYK", "YCbCr", "HSV", "LAB"):
        value = value.convert("RGB")  # PIL's, whose arrays would pass for grey or RGB
    image = as_array(value, "an image")
    if image.dtype == np.uint8 and image.size and image.ndim >= 2:
        if image.shape[2:] == (3,):
            return image
        if image.shape[2:] == (4,):
            return np.ascontiguousarray(image[..., :3])
        if image.shape[2:] in ((), (1,)):
            return np.atleast_3d(image).repeat(3, axis=2)
    raise TrackerError(
        f"an image must be (height, width, 3) uint8, not {image.dtype} {image.shape}"
    )


def as_camera(value: Any, size: tuple[int, int]) -> Camera:
    """From K in the pixels of an image of that size, or from a P that has no offset."""
    if isinstance(value, Camera):
        if min(value.focal) > MAX_FOCAL:
            raise TrackerError(
                f"a Camera's focal length is in image sizes, not {value.focal[0]:g} pixels: "
                "give the 3x3 matrix K instead"
            )
        return value
    matrix = as_array(value, "a camera", float)
    if matrix.shape in ((9,), (12,)):
        matrix = matrix.reshape(3, -1)
    if matrix.shape not in ((3, 3), (3, 4)):
        raise TrackerError(f"a camera must be a Camera or the 3x3 matrix K, not {matrix.shape}")
    if matrix[:, 3:].any():
        raise TrackerError("the camera's P has an offset: give its K, and that lens's own pose")
    if not np.allclose(matrix[2, :3], (0, 0, 1)):
        raise TrackerError(f"K's last row must be 0 0 1, not {matrix[2, :3]}: is it transposed?")
    if max(matrix[0, 0], matrix[1, 1]) < 10 and max(matrix[:2, 2]) <= 1:
        raise TrackerError(f"K must be in pixels, and its focal length is {matrix[0, 0]:g}")
    return Camera.from_calibration(size, matrix[:, :3])


def as_pose(value: Any, name: str) -> Pose:
    """From a 4x4 or 3x4 matrix, or from x, y, z, qx, qy, qz, qw."""
    if isinstance(value, Pose):
        return _checked_pose(value, name)
    matrix = as_array(value, name, float)
    if matrix.shape == (7,):
        return Pose.from_values(matrix.tolist())
    if matrix.shape not in ((3, 4), (4, 4)):
        forms = "a Pose, a 4x4 matrix, or x, y, z, qx, qy, qz, qw"
        raise TrackerError(f"{name} must be {forms}, not {matrix.shape}")
    if not (np.abs(matrix) < FARTHEST).all():
        raise TrackerError(f"{name} is not finite, or is beyond {FARTHEST:g} m")
    if not np.allclose(matrix[3:], (0, 0, 0, 1)):
        raise TrackerError(f"{name}'s last row must be 0 0 0 1, not {matrix[3]}: is it transposed?")
    rotation = matrix[:3, :3].copy()
    error = np.abs(rotation @ rotation.T - np.eye(3)).max()
    if error > ROTATION_TOLERANCE or np.linalg.det(rotation) < 0:
        raise TrackerError(f"{name} scales, shears or mirrors, so it is not a rigid transform")
    return Pose(rotation, matrix[:3, 3].copy())


def _checked_pose(pose: Pose, name: str) -> Pose:
    rotation = as_array(pose.rotation, name, float)
    translation = as_array(pose.translation, name, float)
    if rotation.shape != (3, 3) or translation.size != 3:
        raise TrackerError(f"{name} must hold a 3x3 rotation, and x, y and z")
    if not math.isfinite(sum(rotation.ravel().tolist() + translation.ravel().tolist())):
        raise TrackerError(f"{name} is not finite")
    if rotation is pose.rotation and translation is pose.translation and translation.ndim == 1:
        return pose
    return Pose(rotation, translation.ravel())


def as_depth(value: Any, size: tuple[int, int]) -> np.ndarray:
    """From metres as floats, or from millimetres as whole numbers, as in ROS."""
    depth = as_array(value, "depth")
    if depth.shape[2:] == (1,):
        depth = depth[..., 0]
    if depth.ndim != 2 or not depth.size:
        raise TrackerError(f"depth must be (height, width), not {depth.shape}")
    if depth.shape == size != size[::-1]:
        raise TrackerError(f"depth must be (height, width), and {depth.shape} is transposed")
    if depth.dtype in (np.float32, np.float64):
        return depth
    if depth.dtype.kind == "f":
        return depth.astype(np.float32)
    if depth.dtype.kind in "ui" and depth.itemsize > 1:
        return depth.astype(np.float32) / 1000
    raise TrackerError(f"depth must be metres as floats or uint16 millimetres, not {depth.dtype}")


def as_cloud(value: Any) -> np.ndarray:
    """From rows that begin with x, y and z, organised or not, or from fields of those names."""
    cloud = as_array(value, "a cloud")
    if set(cloud.dtype.names or ()) >= set("xyz"):
        cloud = structured_to_unstructured(cloud[["x", "y", "z"]])
    if cloud.dtype.kind != "f":
        raise TrackerError(f"a cloud must be metres as floats, not {cloud.dtype}")
    if cloud.shape[1:] == (3,):
        return cloud
    if not cloud.size:
        return np.empty((0, 3))
    if cloud.ndim not in (2, 3) or not 3 <= cloud.shape[-1] <= MAX_CLOUD_COLUMNS:
        raise TrackerError(f"a cloud must be (points, 3), not {cloud.shape}")
    return cloud[..., :3].reshape(-1, 3)
