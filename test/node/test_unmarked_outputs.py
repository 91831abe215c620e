"""The outputs that cannot mark a prediction: the target, TF, obstacles and 3D detections."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from helpers import ROOT, header, make
from scipy.spatial.transform import Rotation

from planet_tracker_ros.bags.storage import Storage, decode
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.point_map import LEVEL_CAMERA
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.clouds import decode_cloud
from planet_tracker_ros.messages.frame_names import MAX_NAMES, FrameNames
from planet_tracker_ros.messages.markers import Markers
from planet_tracker_ros.messages.obstacles import clearing_message
from planet_tracker_ros.messages.outputs import HIDDEN, Outputs
from planet_tracker_ros.messages.publication import builders_for
from planet_tracker_ros.results.output_bag import OutputBag
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.tracks import Place, Result, Track

CELL = 0.05  # metres, in the costmap


def person(identity, x=3.0, y=0.0, **changes):
    place = Place(np.array([x, y, 0.9]), 0.01 * np.eye(3), np.array([0.6, 1.7]))
    return replace(Track(identity, "person", 0.9, True, True, np.ones(4), 1.0, place), **changes)


def outputs_of(tracks, pose=LEVEL_CAMERA):
    return Outputs(make, Result(tracks, True, True, 0), pose, header(1), Settings())


def published(tracks, names=None, target=0, pose=LEVEL_CAMERA):
    return builders_for(outputs_of(tracks, pose), Markers(), names or FrameNames(), target)


def test_only_visible_tracks_with_a_place_reach_the_outputs_that_carry_no_mark():
    tracks = [person(1), person(2, y=2, visible=False), person(3, place=None)]
    built = {topic: build() for topic, build in published(tracks).items()}
    assert [link.child_frame_id for link in built["/tf"].transforms] == ["track_1"]
    assert [each.id for each in built["~/detections_3d"].detections] == ["1"]
    points = LEVEL_CAMERA.apply(decode_cloud(built["~/obstacles"]))
    np.testing.assert_allclose(np.hypot(points[:, 0] - 3, points[:, 1]), 0.3, atol=1e-5)
    targets = [published(tracks, target=track.id)["~/target"]() for track in tracks]
    assert [target is not None for target in targets] == [True, False, False]
    array = built["~/tracks"].tracks
    assert [track.child_frame_id for track in array] == ["track_1", "", ""]
    assert (array[1].state, array[1].has_position) == (HIDDEN, True)


@pytest.mark.parametrize("seed", range(4))
def test_the_example_costmap_clears_every_cell_that_a_track_can_mark(seed):
    """As Nav2's obstacle layer works: each ray is cut at the map's edge, and drawn cell by cell."""
    rng = np.random.default_rng(seed)
    costmap = yaml.safe_load((ROOT / "examples/nav2/costmap.yaml").read_text())
    layer = costmap["local_costmap"]["local_costmap"]["ros__parameters"]["track_layer"]
    marking, clearing = (layer[name] for name in layer["observation_sources"].split())
    turn = Rotation.from_euler("ZYX", rng.uniform(-1, 1, 3) * [3, 0.6, 0.3]).as_matrix()
    pose = Pose(turn, np.array([*rng.uniform(-90, 90, 2), 1.2])) @ LEVEL_CAMERA
    points = pose.apply(decode_cloud(clearing_message(outputs_of([], pose))))
    assert (clearing["topic"], clearing["clearing"]) == ("/planet_tracker/clearing", True)
    assert clearing["min_obstacle_height"] < points[:, 2].min()
    assert points[:, 2].max() < clearing["max_obstacle_height"]

    half = [30, 60, 120, 200][seed]  # cells
    grid = np.ones((2 * half + 1, 2 * half + 1), np.uint8)
    rays = points[:, :2] - pose.translation[:2]
    ends = half + rng.random(2) + rays / np.abs(rays).max(1, keepdims=True) * half
    for end in ends.astype(int).tolist():
        cv2.line(grid, (half, half), end, 0)
    ranges = np.hypot(*(np.indices(grid.shape) - half)) * CELL
    assert marking["obstacle_max_range"] + 0.5 < clearing["raytrace_max_range"]
    assert not grid[ranges < clearing["raytrace_max_range"]].any()


@pytest.mark.parametrize("seed", range(2))
def test_hours_among_many_people_use_at_most_1000_frame_names(seed):
    rng = np.random.default_rng(seed)
    names = FrameNames()
    present, holders, last_used = [1], {}, {}
    newest = 1
    for step in range(400):
        arrivals = range(newest + 1, newest + 1 + rng.integers(16))
        newest += len(arrivals)
        present = [1, *(each for each in present[1:] if rng.random() < 0.6), *arrivals]
        # The first stays, hidden, while all the names come round.
        tracks = [person(each, visible=each > 1 or step in (0, 399)) for each in present]
        frames = outputs_of(tracks).frames(names, 0)
        for identity, name in frames.items():
            if len(holders) < MAX_NAMES:
                assert name == f"track_{identity}"
            if holders.setdefault(name, identity) != identity:
                assert identity in arrivals
                assert step - last_used[name] > 100
            holders[name] = identity
            last_used[name] = step
        assert len(set(frames.values())) == len(frames)
    assert (len(holders), frames[1]) == (1000, "track_1")
    assert newest > 2500


def test_the_output_bag_uses_names_again_and_each_track_says_which_is_its_own(tmp_path):
    bag = OutputBag(tmp_path / "bag", Settings(tf_prefix="a_"))
    for identity in range(1, MAX_NAMES):
        bag.names.number_for(identity)
    for time, identity in enumerate([1000, 1001], 1):
        frame = Frame(np.zeros((4, 4, 3), np.uint8), time, pose=LEVEL_CAMERA)
        bag.write(frame, Result([person(identity)], True, True, 0))
    bag.close()
    storage = Storage(tmp_path / "bag", print)
    tracks = [decode(entry).tracks[0] for entry in storage.entries(["/planet_tracker/tracks"])]
    links = [decode(entry).transforms[0] for entry in storage.entries(["/tf"])]
    for messages in (tracks, links):
        assert [each.child_frame_id for each in messages] == ["a_track_1000", "a_track_1"]
