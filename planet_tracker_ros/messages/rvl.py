"""RVL, the run-length and variable-length code for depth (Wilson, 2017), as ROS packs it."""

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.pixels import check_size

DAMAGED = "the RVL depth image is damaged"
MOST_NIBBLES = 10  # of one number


def decode_rvl(data: np.ndarray) -> np.ndarray:
    """The width and the height, then runs: a count of holes, a count of steps, and those steps."""
    words = data[: len(data) // 4 * 4].view("<u4")
    if len(words) < 3 or not words[:2].all():
        raise TrackerError(DAMAGED)
    width, height = words[:2].tolist()
    check_size(width, height)
    numbers = _numbers(words[2:])
    starts, at, left, listed = [], 0, width * height, numbers.data
    while left > 0 and at + 1 < len(listed):
        starts.append(at)
        left -= listed[at] + listed[at + 1]
        at += 2 + listed[at + 1]
    if left or at > len(listed):
        raise TrackerError(DAMAGED)
    counts = np.add.outer(starts, [0, 1]).ravel()
    steps = np.delete(numbers[:at], counts)
    depth = np.zeros(width * height, np.uint16)
    measured = np.repeat(np.tile([False, True], len(starts)), numbers[counts])
    depth[measured] = np.cumsum((steps >> 1) ^ -(steps & 1))
    return depth.reshape(height, width)


def _numbers(words: np.ndarray) -> np.ndarray:
    """A nibble holds three bits, the lowest first, and its top bit says that more follow."""
    octets = words.byteswap().view(np.uint8)
    nibbles = np.column_stack([octets >> 4, octets & 15]).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths, numbers = np.diff(ends, prepend=-1), nibbles[ends].astype(np.int32)
    if lengths.max(initial=0) > MOST_NIBBLES:
        raise TrackerError(DAMAGED)
    for back in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers
