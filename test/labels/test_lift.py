import cv2
import numpy as np
import pytest
from helpers import write_images
from lifting import lifting_errors
from recordings import scene_rows, write_bag, write_labels
from scipy.spatial.transform import Rotation

from planet_tracker_ros.cli.main import main
from planet_tracker_ros.evaluation.toy_scene import ToyScene, patrol
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.labels.stillness import StillnessCheck
from planet_tracker_ros.labels.trajectories import covered_shares, is_valid, smooth

SCENE, FRAMES = patrol((320, 240)), 8
K = np.array([[256, 0, 159.5], [0, 256, 119.5], [0, 0, 1]])


@pytest.fixture
def footage(tmp_path):
    write_images(SCENE, FRAMES, write_labels(tmp_path / "s", SCENE, FRAMES) / "img1")
    (tmp_path / "s" / "seqinfo.ini").write_text("[Sequence]\nframeRate=15\n")
    return tmp_path / "s"


def matrix(pose):
    return np.vstack([np.column_stack([pose.rotation, pose.translation]), [0, 0, 0, 1]])


@pytest.mark.parametrize("streaming", [False, True])
def test_depth_anything_3s_exports_are_imported(footage, tmp_path, streaming):
    frames = [SCENE.frame(number) for number in range(1, FRAMES + 1)]
    poses, folder = (
        np.array([matrix(LEVEL_CAMERA.inverse() @ f.pose) for f in frames]),
        tmp_path / "da3",
    )
    depths = np.array([frame.depth for frame in frames])
    arrays = {"depth": depths, "conf": np.ones_like(depths), "intrinsics": np.array([K] * FRAMES)}
    (folder / ("results_output" if streaming else "exports/mini_npz")).mkdir(parents=True)
    if streaming:
        np.savetxt(folder / "camera_poses.txt", poses.reshape(-1, 16))
        for index in range(FRAMES):
            np.savez(
                folder / f"results_output/frame_{index}.npz",
                **{n: a[index] for n, a in arrays.items()},
            )
    else:
        np.savez(
            folder / "exports/mini_npz/results.npz",
            extrinsics=np.linalg.inv(poses)[:, :3],
            **arrays,
        )
    assert lifting_errors(footage, tmp_path / "out", "--da3", folder).max() < 0.3


def test_a_ground_plane_and_a_trajectory_file_place_the_boxes(footage, tmp_path):
    poses = {time: SCENE.pose(time) for time in np.arange(12) / 20}
    rows = [
        [1.7e9 + t, *p.translation, *Rotation.from_matrix(p.rotation).as_quat()]
        for t, p in poses.items()
    ]
    np.savetxt(tmp_path / "poses.txt", rows, header="timestamp tx ty tz qx qy qz qw")
    (tmp_path / "k.yaml").write_text(
        f"{{image_width: 320, image_height: 240, camera_matrix: {{data: {K.ravel().tolist()}}}}}"
    )
    options = [
        "--camera",
        tmp_path / "k.yaml",
        "--trajectory",
        tmp_path / "poses.txt",
        "--set=geometry=ground",
    ]
    found = lifting_errors(footage, tmp_path / "out", *options)
    assert np.isfinite(found).mean() > 0.6 and np.nanmedian(found) < 0.3


def test_without_geometry_nothing_is_written(footage, tmp_path, capsys):
    assert main(["lift", str(footage), "--out", str(tmp_path / "out")]) == 1
    assert "it needs depth" in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.parametrize(("turning", "valid"), [(0.0, 1), (0.3, 0)])
def test_without_a_pose_only_a_still_camera_gives_world_centres(tmp_path, caplog, turning, valid):
    scene = ToyScene(SCENE.boards, lambda time: turning * time, (160, 120))
    write_labels(tmp_path / "s", scene, 4)
    write_bag(tmp_path / "s/bag", (row for row in scene_rows(scene, 4) if "tf" not in row[0]))
    (tmp_path / "s/gt/labels.txt").write_text("car\nboard")
    rows = np.loadtxt(tmp_path / "s/gt/gt.txt", delimiter=",")
    rows[:, 7] = 2
    np.savetxt(tmp_path / "s/gt/gt.txt", [*rows, [1, -1, 5, 5, 9, 9, 1, 1, 1]], delimiter=",")
    assert main(["lift", str(tmp_path / "s"), "--out", str(tmp_path / "out")]) == 0
    centres = np.loadtxt(tmp_path / "out/gt/centers.csv", delimiter=",", skiprows=1)
    assert centres[:, 5].tolist() == [valid] * 12
    assert ("the camera moves and no pose says how" in caplog.text) == (not valid)
    lifted = read_truth(tmp_path / "out/gt/gt.txt")
    assert (lifted.counted_names, len(lifted.counted)) == (["board"], 12)


@pytest.mark.parametrize(
    ("zoom", "shift", "unplaced"),
    [
        (lambda n: 1, lambda n: 0, []),
        (lambda n: 1, lambda n: 9 * (n == 7), [7]),
        (lambda n: 1, lambda n: 0.25 * n, list(range(20))),
        (lambda n: 1 + 0.004 * n, lambda n: 0, list(range(20))),
    ],
    ids=["still", "one jolt", "slow pan", "driving ahead"],
)
def test_a_camera_is_still_while_its_background_is_whatever_the_light(zoom, shift, unplaced):
    check, rng, image = StillnessCheck(), np.random.default_rng(0), ToyScene([]).frame(1).image
    image = cv2.resize(image, (256, 192))
    for n in range(20):
        warp = cv2.getRotationMatrix2D((128, 96), 0, zoom(n)) + [[0, 0, shift(n)], [0, 0, 0]]
        seen = cv2.warpAffine(image, warp, (256, 192), borderMode=cv2.BORDER_REFLECT)
        seen = (1 - n / 50) * seen + rng.normal(0, 1, seen.shape)
        check.add(n, seen.astype(np.uint8), LEVEL_CAMERA, np.empty((0, 4)))
    assert check.unplaced() == unplaced


def test_a_label_after_the_last_image_is_refused_by_its_line(footage, tmp_path, capsys):
    (footage / "gt/gt.txt").write_text("1,1,5,5,9,9\n5000000,1,5,5,9,9\n")
    assert main(["lift", str(footage), "--out", str(tmp_path / "out")]) == 1
    assert "line 2: frame 5000000 is after the last of 8 images" in capsys.readouterr().err


def test_kittis_lidar_lifts_most_cars_to_within_a_metre(data, tmp_path):
    found = lifting_errors(data / "KITTI-drive", tmp_path / "out")
    assert np.isfinite(found).mean() >= 0.7 and np.nanmedian(found) <= 1
    assert cv2.imread(str(tmp_path / "out" / "check.png")).std() > 20


@pytest.mark.parametrize("seed", range(8))
def test_smoothing_drops_outliers_bridges_short_gaps_and_vouches_for_no_more(seed):
    rng, times = np.random.default_rng(seed), np.arange(90) / 15
    truth = rng.normal(0, 5, 3) + times[:, None] * rng.normal(0, 1.5, 3)
    measured, deviations = truth + rng.normal(0, 0.05, truth.shape), np.full(90, 0.1)
    measured[[8, 15]] += 3
    deviations[25:29] = deviations[45:75] = 0
    centres, doubts = smooth(times, measured, deviations)
    valid = is_valid(doubts, np.ones(90))
    assert valid[:45].all() and not valid[45:75].any()
    assert np.linalg.norm(centres - truth, axis=1)[valid].max() < 0.2


def test_of_two_boxes_at_one_range_the_lower_covers_the_other():
    boxes = np.array([[0.5, 0.5, 0.2, 0.4], [0.55, 0.5, 0.2, 0.6]])
    np.testing.assert_allclose(covered_shares(boxes, np.array([4.0, 4.1])), [0.75, 0])
    np.testing.assert_allclose(covered_shares(boxes, np.array([2.0, 4.1])), [0, 0.5])
