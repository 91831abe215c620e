"""Whether a frame's inputs make sense together. The tracker and the doctor both ask here."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.geometry.positions import MAX_UNMEASURED_SECONDS
from planet_tracker_ros.settings import Settings

SCALE_ADVICE = "set depth_scale to the metres in one of its units"
MIN_DEPTH = 0.05  # metres; no sensor measures a whole scene nearer
MIN_SHARE_IN_RANGE = 0.02
MIN_SPEED, MIN_TURN_RATE = 0.05, 0.03  # m/s and rad/s, of a camera whose picture has to change
STALL_METRES, STALL_RADIANS = 0.1, 0.05
PERSON_HEIGHTS = (0.45, 3.2)  # metres, with room for a child and for a loose box
VOTES, MAJORITY, LONE_SECONDS = 60, 0.8, 2.0


class Checked(NamedTuple):
    frame: Frame  # without what makes no sense
    faults: dict[str, str]  # by subject
    is_repeat: bool  # its picture is an earlier one, though the camera has moved


class InputChecks:
    """Takes one camera's frames in order."""

    def __init__(self) -> None:
        self.picture = np.empty(0)
        self.path: deque[tuple[float, Pose]] = deque(maxlen=3)  # since the picture last changed
        self.changed_at = 0.0
        self.onset: Pose | None = None  # where it was first seen to move without a new picture
        self.stalled = False

    def __call__(self, frame: Frame, settings: Settings) -> Checked:
        faults: dict[str, str] = {}
        if frame.depth is not None and settings.uses("depth"):
            frame, fault = _with_sensible_depth(frame, frame.depth, settings.max_range)
            if fault:
                faults["depth"] = fault
        if settings.geometry == "ground" and frame.pose:
            height = frame.pose.translation[2]
            if height <= settings.ground_height:
                faults["depth"] = (
                    f"the ground, at ground_height {settings.ground_height:g}, is not below "
                    f"the camera, at z = {height:.2f}: so tracks have no position"
                )
        is_repeat = self._is_repeat(frame)
        if self.stalled and frame.time - self.changed_at > MAX_UNMEASURED_SECONDS:
            faults["silence"] = "the camera has stalled: it moves, and repeats one picture"
        return Checked(frame, faults, is_repeat)

    def _is_repeat(self, frame: Frame) -> bool:
        """One step of the pose may be a jump, and steps that disagree are noise."""
        picture = frame.image[::8, ::8]
        if not np.array_equal(picture, self.picture) or picture.min() == picture.max():
            self.picture, self.changed_at = picture.copy(), frame.time
            self.onset, self.stalled = None, False
            self.path.clear()
        if frame.pose:
            self.path.append((frame.time, frame.pose))
        if not self.stalled and len(self.path) == self.path.maxlen:
            (start, first), (_, middle), (end, last) = self.path
            travel = np.array(first.gap(last))
            is_steady = travel > 1.5 * np.maximum(first.gap(middle), middle.gap(last))
            is_fast = travel > (end - start) * np.array([MIN_SPEED, MIN_TURN_RATE])
            self.onset = (self.onset or first) if (is_steady & is_fast).any() else None
            metres, radians = self.onset.gap(last) if self.onset else (0, 0)
            self.stalled = metres > STALL_METRES or radians > STALL_RADIANS
        return self.stalled or self.onset is not None


class PeopleHeights:
    """People are the one thing of known size, so they show when the world's scale is wrong."""

    def __init__(self) -> None:
        self.votes: deque[tuple[float, int, float]] = deque(maxlen=VOTES)  # time, identity, height
        self.all_wrong = False  # then no object's position can be believed
        self.fault = ""

    def believable(
        self, time: float, identities: np.ndarray, heights: np.ndarray, is_whole: np.ndarray
    ) -> np.ndarray:
        """Which of this frame's people could be that tall. Only a whole one can be too short."""
        too_tall = heights > PERSON_HEIGHTS[1]
        wrong = too_tall | (is_whole & (heights < PERSON_HEIGHTS[0]))
        self.votes.extend(
            zip([time] * len(heights), identities.tolist(), heights.tolist(), strict=True)
        )
        giants = [vote for vote in self.votes if vote[2] > PERSON_HEIGHTS[1]]
        self.all_wrong = len(giants) > MAJORITY * len(self.votes)
        if self.all_wrong and len({identity for _, identity, _ in giants}) == 1:
            self.all_wrong = time - giants[-1][0] < LONE_SECONDS  # it may be a billboard
        self.fault = ""
        if self.all_wrong or (wrong.any() and wrong.all()):
            height = np.median([vote[2] for vote in giants] if self.all_wrong else heights)
            self.fault = (
                f"people come out {height:.1f} m tall, so positions are withheld: "
                "check depth_scale, ground_height and the calibration"
            )
        return ~wrong


def _with_sensible_depth(frame: Frame, depth: np.ndarray, max_range: float) -> tuple[Frame, str]:
    samples = depth[::8, ::8]
    samples = samples[samples > 0]
    if not len(samples):
        return frame, ""
    if (samples > MIN_DEPTH).mean() < MIN_SHARE_IN_RANGE:
        fault = f"nearly all of the depth is under {MIN_DEPTH:g} m: {SCALE_ADVICE}"
        return replace(frame, depth=None), fault
    if (samples <= max_range).mean() < MIN_SHARE_IN_RANGE:
        beyond = f"nearly all of the depth is beyond max_range, at about {np.median(samples):.0f} m"
        return frame, f"{beyond}: if that is wrong, {SCALE_ADVICE}"
    return frame, ""
