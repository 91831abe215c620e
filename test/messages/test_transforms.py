import numpy as np
import pytest
from helpers import transform_message
from scipy.spatial.transform import Rotation, Slerp

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.transforms import MOST_FRAMES, TransformTree


@pytest.mark.parametrize("seed", range(10))
def test_a_lookup_interpolates_and_composes(seed):
    rng, tree = np.random.default_rng(seed), TransformTree()
    turns, moves, time = Rotation.random(3, rng), rng.normal(size=(3, 3)), rng.uniform(1, 1.5)
    for index in rng.permutation(2):
        tree.add(
            transform_message("/odom", "base", 1 + index / 2, moves[index], turns[index].as_quat()),
            False,
        )
    tree.add(transform_message("base", "camera", 0, moves[2], turns[2].as_quat()), static=True)
    point, turn = rng.normal(size=3), Slerp([1, 1.5], turns[:2])(time)
    expected = (
        turn.apply(turns[2].apply(point) + moves[2])
        + moves[0]
        + 2 * (time - 1) * (moves[1] - moves[0])
    )
    np.testing.assert_allclose(tree.lookup("odom", "/camera", time).apply(point), expected)
    np.testing.assert_allclose(tree.lookup("camera", "odom", time).apply(expected), point)


def test_it_never_extrapolates_and_names_what_is_missing():
    tree = TransformTree()
    tree.add(transform_message("odom", "base", 5, (1, 0, 0)), False)
    assert tree.lookup("odom", "base", 0).translation[0] == 1
    with pytest.raises(TrackerError, match="odom to base ends 0.200 s before"):
        tree.lookup("odom", "base", 5.2)
    with pytest.raises(TrackerError, match="no link from odom to camera"):
        tree.lookup("odom", "camera", 5)


@pytest.mark.parametrize("turn", [(0, 0, 0, 0), (0, 0, 1, 1), (0, 0, 0, np.nan)])
def test_a_bad_quaternion_is_refused(turn):
    with pytest.raises(TrackerError, match="odom to base is refused"):
        TransformTree().add(transform_message("odom", "base", 1, turn=turn), False)


def test_a_full_tree_refuses_new_frames_until_an_old_one_falls_silent():
    tree = TransformTree()
    for index in range(MOST_FRAMES):
        tree.add(transform_message("odom", f"tag_{index}", 1), static=index == 0)
    with pytest.raises(TrackerError, match="limit of 2000 frames"):
        tree.add(transform_message("odom", "late", 2), False)
    tree.add(transform_message("odom", "late", 20), False)
    assert len(tree.links) == MOST_FRAMES
    assert [tree.connects("odom", name) for name in ("tag_0", "tag_1", "late")] == [
        True,
        False,
        True,
    ]
