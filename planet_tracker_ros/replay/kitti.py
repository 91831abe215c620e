"""KITTI's tracking layout: image_02/NNNN, with calib, oxts, velodyne and label_02 beside it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.replay.footage import ImageFolder, Rig
from planet_tracker_ros.replay.recording import Span
from planet_tracker_ros.text_files import read_table, read_text

EARTH_RADIUS = 6378137.0


def is_kitti(images: Path) -> bool:
    return images.resolve().parent.name == "image_02"


def beside(images: Path, folder: str, suffix: str = ".txt") -> Path:
    images = images.resolve()
    return images.parents[1] / folder / (images.name + suffix)


class Vehicle:
    """The left colour camera's calibration, and its poses from the first frame's place."""

    def __init__(self, images: Path) -> None:
        path = beside(images, "calib")
        try:
            rows = (line.replace(":", " ").split() for line in read_text(path).splitlines())
            numbers = {row[0]: np.array(row[1:], float) for row in rows if row}
            projection, turn = numbers["P2"].reshape(3, 4), numbers["R_rect"].reshape(3, 3)
            lidar, imu = (numbers[name].reshape(3, 4) for name in ("Tr_velo_cam", "Tr_imu_velo"))
        except (KeyError, ValueError) as error:
            raise TrackerError(f"{path} is not a KITTI tracking calibration: {error}") from error
        self.matrix = projection[:, :3]
        self.from_labels = Pose(translation=np.linalg.solve(self.matrix, projection[:, 3]))
        self.from_lidar = self.from_labels @ Pose(turn) @ Pose(lidar[:, :3], lidar[:, 3])
        mount = (self.from_lidar @ Pose(imu[:, :3], imu[:, 3])).inverse()
        oxts = beside(images, "oxts")
        self.poses = dict(enumerate((p @ mount for p in _route(oxts)), 1)) if oxts.exists() else {}


class KittiDrive(ImageFolder):
    usual_rate = 10.0

    def __init__(self, path: Path, rig: Rig, span: Span) -> None:
        super().__init__(path, rig, span)
        self.vehicle = Vehicle(path) if beside(path, "calib").exists() else None

    def _frame(self, bgr: np.ndarray, number: int, time: float) -> Frame:
        frame, vehicle = super()._frame(bgr, number, time), self.vehicle
        if not vehicle or self.rig.camera:
            return frame
        scan, cloud = beside(self.path, "velodyne", "") / f"{self.paths[number - 1].stem}.bin", None
        if scan.exists():
            values = np.fromfile(scan, "<f4")
            cloud = vehicle.from_lidar.apply(values[: len(values) // 4 * 4].reshape(-1, 4)[:, :3])
        camera = Camera.from_calibration(frame.size, vehicle.matrix)
        return replace(frame, camera=camera, pose=vehicle.poses.get(number), cloud=cloud)


def _route(path: Path) -> list[Pose]:
    """The IMU's poses, east, north and up, on a Mercator map."""
    rows = read_table(path, ("latitude", "longitude", "altitude", "roll", "pitch", "yaw"))
    latitude, longitude = np.radians(rows[:, :2]).T
    flat = np.column_stack([longitude, np.arctanh(np.sin(latitude))])
    places = np.column_stack([EARTH_RADIUS * np.cos(latitude[:1]) * flat, rows[:, 2]])
    turns = Rotation.from_euler("xyz", rows[:, 3:]).as_matrix()
    return [Pose(turn, place) for turn, place in zip(turns, places - places[:1], strict=True)]
