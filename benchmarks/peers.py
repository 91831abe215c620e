"""Runs the `trackers` package on the same boxes."""

import tempfile
from pathlib import Path

import numpy as np
import supervision
import trackers

from planet_tracker_ros.proposals.det_file import COLUMNS
from planet_tracker_ros.text_files import read_table

# DETR's scores saturate, so the package's own thresholds would let its false boxes in.
SHARED = {"high_conf_det_threshold": 0.97, "lost_track_buffer": 30}
PEERS = {
    "ByteTrack": (trackers.ByteTrackTracker, {"track_activation_threshold": 0.97}),
    "OC-SORT": (trackers.OCSORTTracker, {}),
    "BoT-SORT": (trackers.BoTSORTTracker, {"track_activation_threshold": 0.97}),
}


def measure_peer(name, sequence, data):
    settings = sequence.settings(data)
    recording, boxes = sequence.open(data, settings), read_table(Path(settings.detector), COLUMNS)
    kind, options = PEERS[name]
    tracker, rows = kind(frame_rate=recording.rate, **SHARED | options), []
    for frame in recording:
        found = boxes[boxes[:, 0] == frame.number]
        corners = np.hstack([found[:, 2:4], found[:, 2:4] + found[:, 4:6]])
        image = np.ascontiguousarray(frame.image[..., ::-1]) if name == "BoT-SORT" else None
        tracked = tracker.update(supervision.Detections(corners, confidence=found[:, 6]), image)
        for box, number in zip(tracked.xyxy, tracked.tracker_id, strict=True):
            if number >= 0:
                rows.append([frame.number, number + 1, *box[:2], *box[2:] - box[:2], 1, -1, -1, -1])
    with tempfile.TemporaryDirectory() as out:
        np.savetxt(Path(out) / "tracks.txt", rows, fmt="%g", delimiter=",")
        return sequence.score(data, Path(out))
