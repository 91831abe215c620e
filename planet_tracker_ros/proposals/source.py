"""What every source of proposals gives, on one scale of confidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from planet_tracker_ros.class_names import UNUSED, class_key
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import clip_to_image
from planet_tracker_ros.settings import AUTOMATIC, Settings

LOWEST_LOGIT, HIGHEST_LOGIT = -3.0, 4.5
SATURATED_MIDPOINT, PLAIN_MIDPOINT = 0.96, 0.5
# Scores that do not saturate are modest: such a detector gives 0.85 to what it is sure of.
SATURATION, PLAIN_SLOPE = 0.9, 2.0
SMALLEST_SIDE = 1e-3


class Proposals(NamedTuple):
    """The most confident first."""

    boxes: np.ndarray
    logits: np.ndarray  # 0 is as likely right as wrong
    labels: np.ndarray  # indices into the source's class names


NOTHING = Proposals(np.empty((0, 4)), np.empty(0), np.empty(0, int))


class ProposalSource(ABC):
    class_names = ["object"]
    default_period = 0.0
    lags = False  # whether it may answer for a frame that has passed
    awaited: float | None = None  # that frame's time, if it knows
    is_slow = False  # whether it is worth a thread of its own
    reads_image = False  # then it gets the image upright, and answers in that
    midpoint = AUTOMATIC

    @property
    def fault(self) -> str:
        """Why it may be missing objects, if it knows of a reason."""
        return ""

    def configure(self, settings: Settings) -> None:
        """Take on the settings that may change at run time, or raise and change nothing."""
        self.midpoint = settings.detector_midpoint

    @abstractmethod
    def propose(self, frame: Frame) -> Proposals | None:
        """None if it has nothing to say about this frame, which is not an empty frame."""

    def propose_with(self, frame: Frame, anchors: Callable[[], np.ndarray]) -> Proposals | None:
        """What the tracker calls. `anchors` gives its own network's map, if that has classes."""
        return self.propose(frame)

    def overdue(self, frame: Frame) -> tuple[float, Proposals] | None:
        """The time of an earlier frame and its proposals, if they have only now come."""
        return None

    def midpoint_for(self, saturated: bool) -> float:
        usual = SATURATED_MIDPOINT if saturated else PLAIN_MIDPOINT
        return usual if self.midpoint == AUTOMATIC else self.midpoint


def calibrated(
    boxes: np.ndarray, scores: np.ndarray, labels: np.ndarray, midpoint: float
) -> Proposals:
    """Put a detector's scores on the common scale, and drop hopeless and empty boxes."""
    boxes = clip_to_image(boxes.astype(float))
    logits = logit(scores.astype(float).clip(1e-9, 1 - 1e-9)) - logit(midpoint)
    if midpoint < SATURATION:
        logits *= PLAIN_SLOPE
    order = np.argsort(-logits, kind="stable")
    order = order[((logits > LOWEST_LOGIT) & (boxes[:, 2:].min(1) > SMALLEST_SIDE))[order]]
    return Proposals(boxes[order], logits[order].clip(max=HIGHEST_LOGIT), labels[order])


def wanted_classes(class_names: list[str], settings: Settings, owner: str) -> np.ndarray:
    """A mask over the classes that the detector called `owner` knows."""
    known = [class_key(name) for name in class_names]
    real = set(known) - {class_key(UNUSED)}
    asked = [class_key(name) for name in settings.class_names]
    for name in asked:
        if name not in real:
            raise TrackerError(f"{owner} has no class {name!r}; it has {', '.join(sorted(real))}")
    return np.isin(known, asked or list(real))
