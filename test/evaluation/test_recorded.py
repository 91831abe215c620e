"""Bags of our messages stay readable when the messages change."""

import numpy as np
import pytest
from helpers import header, make
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from planet_tracker_ros.bags.types import type_store
from planet_tracker_ros.evaluation.recorded import TRACKS_TYPE, read_recorded
from planet_tracker_ros.messages.making import box_message, vector_message

TRACK_TYPE = "planet_tracker_msgs/msg/Track"
TRACK_WITHOUT_A_FRAME = """
uint8 VISIBLE = 0
uint8 HIDDEN = 1
uint32 id
string class_name
float64 score
uint8 state
bool confirmed
float64 age
vision_msgs/BoundingBox2D box
bool has_position
geometry_msgs/Point position
float64[9] position_covariance
geometry_msgs/Vector3 size
bool has_velocity
geometry_msgs/Vector3 velocity
float64[9] velocity_covariance
"""


def old_store():
    store = get_typestore(Stores.EMPTY)
    store.register(type_store().fielddefs | get_types_from_msg(TRACK_WITHOUT_A_FRAME, TRACK_TYPE))
    return store


@pytest.mark.parametrize("plugin", [StoragePlugin.MCAP, StoragePlugin.SQLITE3])
@pytest.mark.parametrize("types", [old_store, type_store])
def test_eval_reads_tracks_with_and_without_a_frame_name(types, plugin, tmp_path):
    """Names of every length, since a wrong definition could fit some paddings by chance."""
    rng = np.random.default_rng(0)
    store = types()
    expected = []
    with Writer(tmp_path / "bag", version=8, storage_plugin=plugin) as writer:
        link = writer.add_connection("/planet_tracker/tracks", TRACKS_TYPE, typestore=store)
        for number in range(1, 151):
            tracks = [
                make(
                    "planet_tracker_msgs/Track",
                    id=identity,
                    class_name="traffic light"[: rng.integers(14)],
                    box=box_message(make, 10 * identity, 50, 20, 40),
                    has_position=True,
                    position=vector_message(make, (identity, 2, 3), "Point"),
                    child_frame_id=f"track_{identity}" * rng.integers(2),
                )
                for identity in (1 + rng.permutation(12)[: rng.integers(4)]).tolist()
            ]
            array = make(
                "planet_tracker_msgs/TrackArray", header=header(number, "odom"), tracks=tracks
            )
            writer.write(link, number * 10**9, store.serialize_cdr(array, TRACKS_TYPE))
            expected += [(number, track.id, track.class_name) for track in tracks]
    stamps = {number: float(number) for number in range(1, 151)}
    tracked = read_recorded(tmp_path / "bag", "", stamps, "odom")
    assert tracked.rows.tolist() == [[n, i, 10 * i - 9, 31, 20, 40] for n, i, _ in expected]
    assert tracked.classes.tolist() == [name for *_, name in expected]
    assert tracked.places[:, 0].tolist() == [identity for _, identity, _ in expected]
