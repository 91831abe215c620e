"""The Python API takes the usual forms of each input, and names what is wrong with the rest."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import table, tracker_for
from numpy.lib.recfunctions import unstructured_to_structured
from PIL import Image
from scipy.spatial.transform import Rotation

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.frame import Detections, Frame
from planet_tracker_ros.geometry.boxes import to_corners
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.proposals.given import GivenProposals

SCENE = patrol((320, 240))
FRAME = replace(SCENE.frame(3), detections=SCENE.detections(3))
K = np.array([[256, 0, 159.5], [0, 256, 119.5], [0, 0, 1]])
MATRIX = np.vstack([np.column_stack([FRAME.pose.rotation, FRAME.pose.translation]), [0, 0, 0, 1]])
CLOUD = np.random.default_rng(0).normal(0, 3, (20, 3))
CORNERS = to_corners(FRAME.detections.boxes) * np.tile(SCENE.size, 2)


def found(**changes):
    return {"detections": FRAME.detections._replace(**changes)}


def test_a_4x4_pose_a_k_matrix_pixel_corners_and_millimetres_give_the_same_tracks():
    boxes = Detections.from_corners(FRAME.time, CORNERS.tolist(), [0.98] * 3, [0, 0, 0], SCENE.size)
    millimetres = np.rint(1000 * FRAME.depth).astype(np.uint16)
    usual = Frame(FRAME.image, FRAME.time, 3, K, millimetres, MATRIX, detections=boxes)
    expected, actual = (
        table([tracker_for(GivenProposals(), tracker_megapixels=0.08).update(frame)])
        for frame in (FRAME, usual)
    )
    assert len(expected) == 3
    np.testing.assert_allclose(actual, expected, atol=0.01)


def test_the_trackers_own_forms_are_not_copied():
    frame = replace(FRAME, cloud=CLOUD)
    again = replace(frame)
    for name in ("image", "camera", "depth", "pose", "cloud"):
        assert getattr(again, name) is getattr(frame, name)


def test_other_forms_of_each_part_are_taken():
    grey = FRAME.image[..., 0]
    for image in (Image.fromarray(FRAME.image), np.dstack([FRAME.image, grey])):
        np.testing.assert_array_equal(Frame(image, 0).image, FRAME.image)
    for image in (grey, grey[..., None]):
        np.testing.assert_array_equal(Frame(image, 0).image, np.dstack([grey] * 3))
    palette = Image.new("RGB", (4, 3), (255, 0, 0)).convert("P")
    assert Frame(palette, 0).image[0, 0].tolist() == [255, 0, 0]
    for camera in (K.tolist(), K.ravel(), np.pad(K, ((0, 0), (0, 1)))):
        assert replace(FRAME, camera=camera).camera == SCENE.camera
    values = [*FRAME.pose.translation, *Rotation.from_matrix(FRAME.pose.rotation).as_quat()]
    for pose in (
        MATRIX.astype(np.float32),
        MATRIX[:3].tolist(),
        values,
        Pose(MATRIX[:3, :3].tolist(), MATRIX[:3, 3:]),
    ):
        frame = replace(FRAME, pose=pose, world_from_odom=pose)
        for taken in (frame.pose, frame.world_from_odom):
            assert max(taken.gap(FRAME.pose)) < 1e-3
    for depth in (
        FRAME.depth[..., None],
        FRAME.depth.astype("f2"),
        (1e3 * FRAME.depth).astype(int),
    ):
        np.testing.assert_allclose(replace(FRAME, depth=depth).depth, FRAME.depth, atol=0.01)
    with_intensity = np.column_stack([CLOUD, np.ones(20)])
    fields = unstructured_to_structured(with_intensity[:, ::-1], names=list("izyx"))
    for cloud in (CLOUD.tolist(), with_intensity, CLOUD.reshape(4, 5, 3), fields):
        np.testing.assert_array_equal(replace(FRAME, cloud=cloud).cloud, CLOUD)
    assert replace(FRAME, detections=Detections(0, [], [], [])).detections.boxes.shape == (0, 4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"image": None}, "an image must be"),
        ({"image": FRAME.image / 255}, "uint8, not float64"),
        ({"image": FRAME.image.transpose(2, 0, 1)}, r"not uint8 \(3, 240, 320\)"),
        ({"time": None}, "number of seconds"),
        ({"time": 1_700_000_000_000_000_000}, "in seconds"),
        ({"time": np.nan}, "finite"),
        ({"number": K}, "must be an int"),
        ({"camera": K.T}, "transposed"),
        ({"camera": (256, 256, 160, 120)}, "3x3 matrix K"),
        ({"camera": K / [[320], [240], [1]]}, "must be in pixels"),
        ({"camera": np.column_stack([K, [-20, 0, 0]])}, "offset"),
        ({"camera": Camera((256, 256), (160, 120))}, "not 256 pixels"),
        ({"camera": {"fx": 256}}, "array of numbers"),
        ({"pose": MATRIX.T}, "transposed"),
        ({"pose": MATRIX * [2, 2, 2, 1]}, "not a rigid transform"),
        ({"pose": MATRIX * [-1, 1, 1, 1]}, "not a rigid transform"),
        ({"pose": MATRIX * np.nan}, "not finite"),
        ({"pose": [1, 2, 3, 0, 0, 0]}, "4x4 matrix"),
        ({"pose": [1, 2, 3, 0, 0, 0, 0]}, "length 1"),
        ({"pose": Pose(MATRIX)}, "3x3 rotation"),
        ({"pose": Pose(translation=np.full(3, np.nan))}, "not finite"),
        ({"world_from_odom": None}, "world_from_odom must be"),
        ({"depth": FRAME.depth.astype(np.uint8)}, "not uint8"),
        ({"depth": FRAME.depth.T}, "transposed"),
        ({"depth": FRAME.image}, "height, width"),
        ({"cloud": CLOUD.T}, r"not \(3, 20\)"),
        ({"cloud": CLOUD.astype(int)}, "metres as floats"),
        ({"detections": CORNERS}, "must be a Detections"),
        (found(boxes=CORNERS), "use Detections.from_corners"),
        (found(boxes=np.ones((3, 6))), r"\(count, 4\)"),
        (found(scores=[98, 98, 98]), "from 0 to 1, not 98"),
        (found(classes=["person"]), "3 scores and 1 classes"),
    ],
)
def test_any_other_form_raises_and_names_the_cause(changes, cause):
    with pytest.raises(TrackerError, match=cause):
        replace(FRAME, **changes)


def test_corners_that_cannot_be_corners_are_refused():
    with pytest.raises(TrackerError, match="left, top, right and bottom"):
        Detections.from_corners(0, [[200, 100, 30, 80]], [0.9], ["person"], SCENE.size)
