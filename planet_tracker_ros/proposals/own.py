"""Proposals from the tracker's own features, for detector=none."""

from collections.abc import Callable

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.anchors import peaks
from planet_tracker_ros.geometry.boxes import without_duplicates
from planet_tracker_ros.proposals.source import (
    Proposals,
    ProposalSource,
    calibrated,
    wanted_classes,
)
from planet_tracker_ros.settings import Settings

MIDPOINT = 0.4  # the focal loss keeps scores modest
DUPLICATE_IOU = 0.6


def own_proposals(anchors: np.ndarray, midpoint: float = MIDPOINT) -> Proposals:
    boxes, scores, labels = peaks(anchors)
    kept = without_duplicates(boxes, scores, labels, DUPLICATE_IOU)
    return calibrated(boxes[kept], scores[kept], labels[kept], midpoint)


class OwnProposals(ProposalSource):
    reads_image = True

    def __init__(self, class_names: tuple[str, ...]) -> None:
        if not class_names:
            raise TrackerError(
                "detector=none needs a model with classes, from planet-tracker train"
            )
        self.class_names = list(class_names)

    def configure(self, settings: Settings) -> None:
        """A model whose labels named no class is not filtered, as a det.txt is not."""
        asked = settings if self.class_names != ["object"] else Settings()
        self.wanted = wanted_classes(self.class_names, asked, "the model")
        super().configure(settings)

    def propose(self, frame: Frame) -> None:
        """It has nothing to say without the network's features."""

    def propose_with(self, frame: Frame, anchors: Callable[[], np.ndarray]) -> Proposals:
        found = own_proposals(anchors(), self.midpoint if self.midpoint > 0 else MIDPOINT)
        return Proposals(*(part[self.wanted[found.labels]] for part in found))
