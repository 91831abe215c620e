"""Our decoding and TF against ROS's own libraries, wherever those are installed."""

import numpy as np
import pytest
from helpers import transform_message
from live import make, rclpy
from scipy.spatial.transform import Rotation

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.clouds import cloud_message, decode_cloud
from planet_tracker_ros.messages.depth import decode_depth
from planet_tracker_ros.messages.images import ENCODINGS, decode_image, image_message
from planet_tracker_ros.messages.transforms import TransformTree

HEADER = make("std_msgs/Header")
COMMON = [
    name for name in ENCODINGS if name[0].isalpha() and name not in ("nv12", "nv21", "uyvy", "yuyv")
]


def needs(name):
    return pytest.importorskip(name, reason=f"{name} comes only with a ROS install")


@pytest.fixture
def bridge():
    return needs("cv_bridge").CvBridge()


@pytest.mark.parametrize("encoding", COMMON)
def test_images_equal_cv_bridges(bridge, encoding):
    try:
        bridge.encoding_to_cvtype2(encoding)
    except TypeError:
        pytest.skip(f"this cv_bridge does not know {encoding}")
    kind, channels, _ = ENCODINGS[encoding]
    pixels = np.random.default_rng(0).integers(0, np.iinfo(kind).max, (12, 16, channels), kind)
    message = image_message(make, pixels, encoding, HEADER)
    np.testing.assert_allclose(
        decode_image(message), bridge.imgmsg_to_cv2(message, "rgb8").astype(int), atol=2
    )


@pytest.mark.parametrize("codec", ["jpg", "png"])
def test_compressed_images_equal_cv_bridges(bridge, codec):
    pixels = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    message = bridge.cv2_to_compressed_imgmsg(pixels, codec)
    np.testing.assert_array_equal(
        decode_image(message), bridge.compressed_imgmsg_to_cv2(message, "rgb8")
    )


@pytest.mark.parametrize(("kind", "unit"), [("<u2", 1e-3), (">u2", 1e-3), ("<f4", 1), (">f4", 1)])
def test_depth_equals_cv_bridges(bridge, kind, unit):
    values = np.random.default_rng(0).uniform(1, 9000, (12, 16)).astype(kind)
    message = image_message(make, values, "16UC1" if "u" in kind else "32FC1", HEADER)
    message.is_bigendian = int(kind[0] == ">")
    np.testing.assert_allclose(decode_depth(message), bridge.imgmsg_to_cv2(message) * unit, 1e-6)


@pytest.mark.parametrize("datatype", [7, 8])
def test_clouds_equal_sensor_msgs_pys(datatype):
    library, rng = needs("sensor_msgs_py.point_cloud2"), np.random.default_rng(datatype)
    fields = [
        make("sensor_msgs/PointField", name=name, offset=8 * index, datatype=datatype, count=1)
        for index, name in enumerate(["intensity", "z", "x", "y"])
    ]
    rows = np.where(rng.random((50, 4)) < 0.1, np.nan, rng.normal(size=(50, 4)))
    rows[:, 0] = 1
    theirs = library.create_cloud(HEADER, fields, list(map(tuple, rows)))
    theirs.is_dense = False
    for cloud in (theirs, cloud_message(make, rng.normal(size=(9, 3)), HEADER)):
        points = library.read_points(cloud, ["x", "y", "z"], skip_nans=True)
        np.testing.assert_array_equal(
            decode_cloud(cloud), np.column_stack([points[a] for a in "xyz"])
        )


@pytest.mark.parametrize("seed", range(5))
def test_poses_equal_tf_transformations(seed):
    library, rng = needs("tf_transformations"), np.random.default_rng(seed)
    turns, share = Rotation.random(2, rng).as_quat(), rng.random()
    start, end = (Pose.from_values([0, 0, 0, *turn]) for turn in turns)
    for ours, theirs in [
        (
            start @ end.inverse(),
            library.quaternion_multiply(turns[0], library.quaternion_inverse(turns[1])),
        ),
        (start.towards(end, share), library.quaternion_slerp(*turns, share)),
    ]:
        np.testing.assert_allclose(
            ours.rotation, library.quaternion_matrix(theirs)[:3, :3], atol=1e-9
        )


@pytest.mark.parametrize("seed", range(5))
def test_lookups_equal_tf2s_and_fail_where_they_do(seed):
    library, rng = needs("tf2_ros"), np.random.default_rng(seed)
    buffer, tree, answered = library.Buffer(), TransformTree(), 0
    for child in (1, 2, 3, 4, 5, 6, 8):
        parent, static = 7 if child == 8 else rng.integers(child), rng.random() < 0.3
        for time in rng.uniform(1, 1.9, 8):
            turn = Rotation.random(random_state=rng).as_quat()
            link = transform_message(
                f"f{parent}", f"f{child}", time, rng.normal(size=3), turn, make
            )
            (buffer.set_transform_static if static else buffer.set_transform)(link, "test")
            tree.add(link, static)
    for _ in range(200):
        frames, time = (
            [f"f{n}" for n in rng.choice(9, 2, replace=False)],
            rng.choice([0, *rng.uniform(1, 2, 5)]),
        )
        try:
            found = buffer.lookup_transform(*frames, rclpy.time.Time(seconds=time)).transform
        except library.TransformException:
            with pytest.raises(TrackerError):
                tree.lookup(*frames, time)
            continue
        move, turn = found.translation, found.rotation
        expected = Pose.from_values([move.x, move.y, move.z, turn.x, turn.y, turn.z, turn.w])
        assert max(tree.lookup(*frames, time).gap(expected)) < 1e-4
        answered += 1
    assert 30 < answered < 200
