"""What one frame has shown of each slot's object."""

from typing import NamedTuple

import numpy as np


class Slots(NamedTuple):
    boxes: np.ndarray
    scores: np.ndarray
    visible: np.ndarray
    sources: np.ndarray  # the decoder's row that speaks for the slot: its own, or a proposal's
