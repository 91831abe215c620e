"""What every source of proposals gives, on one scale of confidence."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import logit

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import clip_to_image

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


class ProposalSource(Protocol):
    class_names: list[str]
    default_period: float

    def propose(self, frame: Frame) -> Proposals: ...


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
