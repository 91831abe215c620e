"""Ways to switch one part of a tracker off, without retraining."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from planet_tracker_ros.geometry.boxes import clip_to_image, to_corners
from planet_tracker_ros.geometry.pose import Pose

PLAIN_DEVIATION = 0.02  # share of the range


def shuffled(model, target):
    """The same numbers, in a random order within each tensor."""
    rng = np.random.default_rng(0)
    tensors = {
        name: rng.permutation(t.ravel()).reshape(t.shape) for name, t in load_file(model).items()
    }
    with safe_open(model, "numpy") as file:
        save_file(tensors, target, file.metadata())
    return str(target)


def blank_between_detector_runs(tracker):
    look, detected_at = tracker.look, -np.inf

    def blanked(frame):
        nonlocal detected_at
        if frame.time > detected_at and not tracker.is_due(frame.time - detected_at):
            return look(replace(frame, image=np.zeros_like(frame.image)))
        detected_at = frame.time
        return look(frame)

    tracker.look = blanked


def localize_plainly(tracker):
    """The median range in the box, or on the ground the range of its foot."""
    decode = tracker.engine.decode

    def plain(encoded, optics, *queries):
        decoded = decode(encoded, optics, *queries)
        ranges = np.linalg.norm(encoded.parts[0][0, :3], axis=0)
        boxes = clip_to_image(decoded.boxes[:, -1])
        cells = (to_corners(boxes) * np.tile(ranges.shape[::-1], 2)).astype(int)
        centres = np.column_stack([boxes[:, :2], np.zeros((len(boxes), 2))])
        for centre, (left, top, right, bottom) in zip(centres, cells, strict=True):
            window = ranges[top : bottom + 1, left : right + 1]
            window = window[-1:] if optics[2] else window
            if window.any():
                centre[2:] = np.median(window[window > 0]) * np.array([1, PLAIN_DEVIATION])
        return decoded._replace(centres=centres)

    tracker.engine.decode = plain


def unmask_attention(tracker):
    """Empty slots take part in self-attention."""
    tracker.engine.digest += "unmasked"  # an export of its own
    tracker.engine._run = patch("planet_tracker_ros.network.attention.MASKED", 0.0)(
        tracker.engine._run
    )


def ignore_image_motion(tracker):
    still = patch("planet_tracker_ros.tracker.state.turn_between", lambda *_: Pose())
    tracker.update = still(tracker.update)
