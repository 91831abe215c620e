"""Geometry that comes in files of its own: a trajectory, or what Depth Anything 3 exports."""

import re
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Addition, Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.text_files import read_table

LEAST_CONFIDENCE = 0.3  # as a share of a frame's median
ROUNDING = 1e-3  # seconds


def read_trajectory(path: Path, own_clock: bool) -> Addition:
    """TUM's rows, for the optical frame. For frames without a clock, row 1 is frame 1."""
    rows = read_table(path, ("timestamp", "tx", "ty", "tz", "qx", "qy", "qz", "qw"))
    steps = np.diff(rows[:, 0], append=np.inf)
    if not len(rows) or (steps < 0).any():
        raise TrackerError(f"{path} must hold poses whose times increase")
    if 2 * np.count_nonzero(steps) < len(np.unique(rows, axis=0)):
        raise TrackerError(f"most poses in {path} share their times: write those with more digits")
    rows = rows[steps > 0]  # of rows with one time, the last is the latest estimate
    try:
        times = rows[:, 0] - (0 if own_clock else rows[0, 0])
        poses = [Pose.from_values(r[1:]) for r in rows]
    except TrackerError as error:
        raise TrackerError(f"{path}: {error}") from error

    def add(frame: Frame) -> Frame:
        if not times[0] - ROUNDING <= frame.time <= times[-1] + ROUNDING:
            return replace(frame, pose=None)
        before, share = divmod(float(np.interp(frame.time, times, np.arange(len(times)))), 1)
        pose = poses[int(before)]
        return replace(
            frame,
            pose=pose.towards(poses[int(before) + 1], share) if share else pose,
            world_from_odom=Pose(),
        )

    return add


def read_da3(path: Path) -> Addition:
    """DA3-Streaming's output folder, or a results.npz. Either has an entry for each image."""
    streaming = (path / "camera_poses.txt").is_file()
    if streaming:
        poses = read_table(path / "camera_poses.txt", [f"value {n}" for n in range(1, 17)]).reshape(
            -1, 4, 4
        )
        files = {
            int(n[0]): f
            for f in path.glob("results_output/*.npz")
            if (n := re.search(r"\d+", f.stem))
        }
    else:
        whole = _arrays(
            next(path.rglob("results.npz"), path) if path.is_dir() else path, "extrinsics"
        )
        poses = whole["extrinsics"]

    def add(frame: Frame) -> Frame:
        index = frame.number - 1
        if index >= len(poses) or (streaming and index not in files):
            raise TrackerError(
                f"{path} has no depth for image {frame.number}: it must cover every one"
            )
        found = (
            _arrays(files[index])
            if streaming
            else {name: part[index] for name, part in whole.items()}
        )
        depth = np.nan_to_num(found["depth"].astype(np.float32))
        pose = Pose(poses[index, :3, :3], poses[index, :3, 3])
        if "conf" in found:
            depth *= found["conf"] >= LEAST_CONFIDENCE * np.median(found["conf"])
        camera = Camera.from_calibration(
            (depth.shape[1], depth.shape[0]), found["intrinsics"].astype(float)
        )
        # Its world has a camera's axes. The streaming poses go to it, and the others from it.
        pose = LEVEL_CAMERA @ (pose if streaming else pose.inverse())
        return replace(frame, camera=camera, depth=depth, pose=pose, world_from_odom=Pose())

    return add


def _arrays(path: Path, *more: str) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as file:
            return {
                name: file[name] for name in ("depth", "intrinsics", *more, *{"conf"} & set(file))
            }
    except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise TrackerError(
            f"{path} is not Depth Anything 3's export: {first_line(error)}"
        ) from error
