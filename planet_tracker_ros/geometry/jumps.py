"""Notices when the frames that a camera is placed in jump, as at an odometry reset."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from planet_tracker_ros.geometry.pose import Pose

LEAST_METRES, LEAST_RADIANS = 0.3, 0.3
ACCELERATION = 20.0  # m/s², the most that a robot manages
TURN_RATE = 3.0  # rad/s, the largest change from one frame to the next
TOP_SPEED = 60.0  # m/s, allowed until the speed is known
WORLD_RADIANS = 0.1
MIN_GAP = 0.25  # seconds without a pose, in which a jump could pass for motion
USUAL_ACCELERATION, USUAL_TURN_RATE = 3.0, 1.0  # what a robot is believed to do in a gap


class Jump(NamedTuple):
    frame: str  # "odom" or "world"
    metres: float  # at the camera
    radians: float
    is_certain: bool = True  # otherwise it came in a gap, and may have been motion

    def describe(self, odom_frame: str, world_frame: str) -> str:
        name = odom_frame if self.frame == "odom" else world_frame
        size = f"{self.metres:.2f} m and {self.radians:.2f} rad"
        if not self.is_certain:
            return f"{name} may have jumped by {size} in a gap; the tracks are placed afresh"
        return f"{name} jumped by {size}; the tracks have moved with it"


class Odometry:
    """Expects the camera to keep its velocity, and takes what no robot can do for a jump."""

    def __init__(self) -> None:
        self.reported: deque[tuple[float, Pose]] = deque(maxlen=2)
        self.mended: deque[tuple[float, Pose]] = deque(maxlen=2)  # the same, without jumps

    def jump_in_gap(self, time: float, pose: Pose, missed_a_frame: bool) -> Jump | None:
        """If the pose is back after a gap, and far from where the camera was heading."""
        if len(self.mended) < 2:
            return None
        (start, first), (end, last) = self.mended
        seconds = time - end
        if end - start < 1e-3 or not (missed_a_frame or seconds > max(MIN_GAP, 2 * (end - start))):
            return None
        metres, radians = first.towards(last, 1 + seconds / (end - start)).gap(pose)
        too_far = metres > LEAST_METRES + USUAL_ACCELERATION * min(seconds, 1) ** 2 / 2
        too_turned = radians > LEAST_RADIANS + USUAL_TURN_RATE * min(seconds, 1)
        return Jump("odom", metres, radians, is_certain=False) if too_far or too_turned else None

    def expected_instead(self, time: float, pose: Pose) -> Pose | None:
        """Where the camera would be without the jump, or None if there was none."""
        expected = expected_before_jump(self.mended, time, pose)
        # Two steps that agree are motion, however sudden.
        if expected and not expected_before_jump(self.reported, time, pose):
            expected = None
        if expected:
            then, before = self.mended.pop()
            self.mended.append((then, pose @ expected.inverse() @ before))
        for path in (self.reported, self.mended):
            path.append((time, pose))
        return expected


def world_jump(before: Pose, now: Pose, camera: Pose) -> Jump | None:
    """From two values of the transform that takes the continuous frame to the world's."""
    metres, radians = (before @ camera).gap(now @ camera)
    jumped = metres > LEAST_METRES or radians > WORLD_RADIANS
    return Jump("world", metres, radians) if jumped else None


def expected_before_jump(
    path: Sequence[tuple[float, Pose]], time: float, pose: Pose
) -> Pose | None:
    """Where one or two earlier poses lead, if no robot could get to `pose` instead."""
    if not path:
        return None
    (start, first), (end, last) = path[0], path[-1]
    seconds, step = time - end, end - start
    metres, radians = last.gap(pose)
    if metres < LEAST_METRES and radians < LEAST_RADIANS:
        return None
    if step > 1e-3:
        expected = first.towards(last, 1 + seconds / step)
        leeway = ACCELERATION * seconds * (seconds + step) / 2
    else:
        expected, leeway = last, TOP_SPEED * seconds
    metres, radians = expected.gap(pose)
    jumped = metres > LEAST_METRES + leeway or radians > LEAST_RADIANS + TURN_RATE * seconds
    return expected if jumped else None
