"""What the tracker says about one frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from planet_tracker_ros.geometry.jumps import Jump
from planet_tracker_ros.geometry.pose import Pose


@dataclass(frozen=True)
class Place:
    position: np.ndarray  # of the centre, in metres
    covariance: np.ndarray
    size: np.ndarray  # width and height as the camera sees them, in metres
    velocity: np.ndarray | None = None
    velocity_covariance: np.ndarray | None = None


@dataclass(frozen=True)
class Track:
    id: int
    class_name: str
    score: float  # that it is real: the detector's calibrated confidence, over its last few boxes
    visible: bool  # a hidden track's box and place are predictions
    confirmed: bool  # the detector has seen it more than once
    box: np.ndarray  # left, top, width and height, in pixels from the image's corner
    age: float  # seconds since it was first seen
    place: Place | None


@dataclass(frozen=True)
class Result:
    tracks: list[Track]
    in_world: bool  # otherwise places are in the camera's optical frame, without velocity
    detector_ran: bool
    overflow: int  # objects turned away because every slot was taken
    geometry: str = "none"  # where this frame's point map came from
    jump: Jump | None = None  # a frame of TF has jumped, and the tracks have moved with it
    class_names: Sequence[str] = ()  # all that the detector knows
    faults: Mapping[str, str] = field(default_factory=dict)  # why output is withheld, by subject
    mount: Pose = field(default_factory=Pose)  # the optical frame, in the image's
