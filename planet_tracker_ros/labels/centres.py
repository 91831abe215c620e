"""A 3D centre for each labelled box: measured in each frame, then settled along its path."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from planet_tracker_ros.geometry.boxes import clip_to_image
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.positions import Points
from planet_tracker_ros.labels.trajectories import MOST_COVERED, covered_shares, is_valid, smooth
from planet_tracker_ros.network.records import DetectQueries
from planet_tracker_ros.runtime.engine import Engine
from planet_tracker_ros.tracker.query_memory import QueryMemory
from planet_tracker_ros.tracker.view import View

COLUMNS = ("frame", "id", "x", "y", "z", "valid", "deviation", "u", "v", "range")
SURE = 4.0  # the logit of a labelled box


class Centres:
    """The network's anchored localization does the measuring, so they are model-labelled."""

    def __init__(self, engine: Engine, max_range: float) -> None:
        self.engine, self.max_range = engine, max_range
        self.no_tracks = QueryMemory(1, engine.architecture).track_queries(
            np.ones((1, 4)), np.ones(1)
        )
        self.cameras: dict[int, tuple[float, Camera, Pose]] = {}
        self.measured: list[np.ndarray] = []  # frame, id, x, y, z, deviation

    def measure(
        self,
        number: int,
        time: float,
        view: View,
        pose: Pose,
        identities: np.ndarray,
        boxes: np.ndarray,
    ) -> None:
        self.cameras[number] = time, view.camera, pose
        if not (count := len(boxes)):
            return
        boxes = clip_to_image(boxes).clip(min=1e-3)
        queries = DetectQueries(np.ones(count, bool), boxes, np.full(count, SURE))
        encoded = self.engine.encode(view.image, view.ranging)
        decoded = self.engine.decode(encoded, view.optics, self.no_tracks, queries)
        points = Points.lift(decoded.centres[1:], boxes, view.camera, self.max_range)
        clear = covered_shares(boxes, np.linalg.norm(points.centres, axis=1)) < MOST_COVERED
        parts = [
            np.full(count, number),
            identities,
            pose.apply(points.centres),
            points.deviations * clear,
        ]
        self.measured.append(np.column_stack(parts))

    def settle(self, unplaced: Sequence[int] = ()) -> np.ndarray:
        """Rows of COLUMNS; u, v and range say where the camera sees the centre.

        In the `unplaced` frames the camera was not at its pose, so they have no centres.
        """
        measured = np.vstack([np.empty((0, 6)), *self.measured])
        lost = np.isin(measured[:, 0], unplaced)
        measured[lost, 5] = 0
        table = np.zeros((len(measured), len(COLUMNS)))
        table[:, :2], doubts = measured[:, :2], np.zeros(len(measured))
        times = np.array([self.cameras[number][0] for number in measured[:, 0]])
        for mine in (measured[:, 1] == identity for identity in np.unique(measured[:, 1])):
            table[mine, 2:5], doubts[mine] = smooth(
                times[mine], measured[mine, 2:5], measured[mine, 5]
            )
        table[lost, 2:5], doubts[lost] = 0, np.inf
        for row in (table[index] for index in np.flatnonzero(np.isfinite(doubts))):
            _, camera, pose = self.cameras[row[0]]
            local = pose.inverse().apply(row[None, 2:5])
            row[7:9], row[9] = camera.project(local)[0].clip(-3, 3), np.linalg.norm(local)
        table[:, 5], table[:, 6] = is_valid(doubts, table[:, 9]), np.nan_to_num(doubts, posinf=-1)
        return table


def write_centres(table: np.ndarray, path: Path) -> None:
    np.savetxt(
        path, table.round(4), fmt="%.12g", delimiter=",", header=",".join(COLUMNS), comments=""
    )
