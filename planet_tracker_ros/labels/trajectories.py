"""Makes an object's centres agree along its trajectory, and says which to trust (Planet 3.3)."""

import numpy as np

from planet_tracker_ros.geometry.boxes import area, to_corners

WINDOW = 0.6  # seconds to either side
MOST_COVERED = 0.5  # share of a box; beyond it, its depth is more likely the occluder's
FEWEST_NEIGHBOURS = 3
LOOSEST_METRES, LOOSEST_SHARE = (
    0.3,
    0.06,
)  # deviation that is still valid, or its share of the range


def covered_shares(boxes: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """How much of each box lies behind one other.

    A hidden object's measured range is often its occluder's, so between ranges that are alike, the
    box that reaches lower in the image is in front.
    """
    corners = to_corners(boxes)
    sides = np.minimum(corners[:, None, 2:], corners[:, 2:]) - np.maximum(
        corners[:, None, :2], corners[:, :2]
    )
    apart = (np.abs(ranges[:, None] - ranges) > 0.1 * ranges) & (ranges[:, None] * ranges > 0)
    in_front = np.where(apart, ranges < ranges[:, None], corners[:, 3] > corners[:, None, 3])
    return (sides.clip(min=0).prod(-1) * in_front).max(1, initial=0) / (area(boxes) + 1e-12)


def smooth(
    times: np.ndarray, centres: np.ndarray, deviations: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A robust straight line through each moment's neighbours. A deviation of 0 is no measurement.

    Return the centres and their deviations, which are infinite where the neighbours do not vouch.
    """
    fitted, doubts = np.zeros_like(centres), np.full(len(times), np.inf)
    for index, time in enumerate(times):
        near = np.flatnonzero((np.abs(times - time) <= WINDOW) & (deviations > 0))
        offsets = times[near] - time
        if len(near) < FEWEST_NEIGHBOURS or offsets.min() > 0 or offsets.max() < 0:
            continue
        design, spread = np.column_stack([np.ones(len(near)), offsets]), deviations[near]
        line = np.array([np.median(centres[near], axis=0), np.zeros(3)])
        for _ in range(4):
            misses = np.linalg.norm(centres[near] - design @ line, axis=1)
            weights = np.exp(-((offsets / WINDOW) ** 2)) / np.hypot(spread, misses)
            line = np.linalg.lstsq(
                design * weights[:, None], centres[near] * weights[:, None], rcond=None
            )[0]
        fitted[index], doubts[index] = line[0], np.hypot(np.median(spread), np.median(misses))
    return fitted, doubts


def is_valid(deviations: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    return deviations < np.maximum(LOOSEST_METRES, LOOSEST_SHARE * ranges)
