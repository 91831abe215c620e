import shutil

import cv2
import numpy as np

from planet_tracker_ros.evaluation.sequences import find_sequences
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.geometry.boxes import from_mot
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.settings import Settings


def test_kittis_layout_gives_a_camera_a_cloud_and_poses_under_which_parked_cars_stand_still(
    data, tmp_path
):
    for folder in ("calib", "oxts", "label_02"):
        (tmp_path / folder).mkdir()
        shutil.copy(data / "trajectories" / "kitti" / folder / "0001.txt", tmp_path / folder)
    for folder in ("image_02", "velodyne"):
        (tmp_path / folder / "0001").mkdir(parents=True)
    for index in range(10):
        cv2.imwrite(
            str(tmp_path / f"image_02/0001/{index:06}.png"), np.zeros((375, 1242), np.uint8)
        )
        np.float32([10, 0, 0, 1]).tofile(tmp_path / f"velodyne/0001/{index:06}.bin")
    (sequence,) = find_sequences(tmp_path)
    frames, truth = list(open_recording(sequence.source, Settings())), read_truth(sequence.truth)
    assert (sequence.name, frames[-1].time) == ("0001", 0.9)
    np.testing.assert_allclose(frames[0].cloud, [[0.06, 0, 9.7]], atol=0.1)
    assert frames[0].pose.gap(frames[-1].pose)[0] > 9
    assert np.linalg.norm(truth.centres[1, 2] - truth.centres[10, 2]) < 0.3
    (row,) = (row for row in truth.rows if tuple(row[:2]) == (10, 2))
    seen_at = frames[9].camera.project(frames[9].pose.inverse().apply(truth.centres[10, 2][None]))
    np.testing.assert_allclose(seen_at, from_mot(row[None, 2:6], (1242, 375))[:, :2], atol=0.04)
