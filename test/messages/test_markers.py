from helpers import Message, header, track

from planet_tracker_ros.evaluation.toy_scene import Board, ToyScene
from planet_tracker_ros.messages.markers import DELETE, Markers
from planet_tracker_ros.messages.outputs import Outputs


def test_an_ended_tracks_markers_are_deleted_once():
    markers, deleted = Markers(), []
    for result in track(ToyScene([Board(5, 0, present=(0, 0.2))]), 14, exit_frames=2):
        outputs = Outputs(
            lambda _, **fields: Message(**{"action": 0, **fields}), result, header(1), "odom"
        )
        deleted += [(m.ns, m.id) for m in markers.update(outputs).markers if m.action == DELETE]
    assert deleted == [("box", 1), ("label", 1)]
