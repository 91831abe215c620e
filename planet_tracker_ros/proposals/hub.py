"""Proposals from a transformers object detector, on the hub or in a folder."""

import math

import numpy as np
from scipy.special import expit, softmax

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import without_duplicates
from planet_tracker_ros.geometry.resizing import fitted_size, resize
from planet_tracker_ros.proposals import source, tiles
from planet_tracker_ros.runtime.graph import Runtime
from planet_tracker_ros.runtime.hub_model import HubModel
from planet_tracker_ros.settings import AUTOMATIC, Settings

CPU_PERIOD = 0.25
USUAL_MEGAPIXELS = (0.3, 0.44)
DUPLICATE_IOU = 0.7


class HubProposals(source.ProposalSource):
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings, self.runtime = settings, runtime
        self.is_slow = runtime.device == "cpu"
        self.default_period = CPU_PERIOD if self.is_slow else 0.0
        self.model = HubModel("detector", settings.detector, runtime)
        names = self.model.config.get("id2label")
        if not names:
            raise self.model.failure("it names no classes, so it is not an object detector")
        self.class_names = [names[index] for index in sorted(names, key=int)]
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.wanted = source.wanted_classes(self.class_names, settings, settings.detector)
        super().configure(settings)

    def propose(self, frame: Frame) -> source.Proposals:
        found = [
            self._detect(frame, window) for window in tiles.windows(self.settings.detector_tiles)
        ]
        boxes, logits = map(np.concatenate, zip(*found, strict=True))

        # DETR has one more logit, for "no object". Later detectors score each class on its own.
        saturated = logits.shape[1] > len(self.class_names)
        scores = softmax(logits, axis=1)[:, :-1] if saturated else expit(logits)
        labels, midpoint = scores.argmax(1), self.midpoint_for(saturated)
        scores = scores.max(1) * self.wanted[labels]
        kept = without_duplicates(boxes, scores, labels, DUPLICATE_IOU)
        return source.calibrated(boxes[kept], scores[kept], labels[kept], midpoint)

    def _detect(self, frame: Frame, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        asked, own = self.settings.detector_megapixels, math.prod(frame.size) / 1e6
        megapixels = float(np.clip(own, *USUAL_MEGAPIXELS)) if asked == AUTOMATIC else asked
        size = self.model.stated_size() or fitted_size(frame.size, 1e6 * megapixels)
        image = tiles.crop(frame.image, window)
        if self.settings.detector_tiles > 1:
            image = resize(image, size)  # so that every tile takes the same graph
        boxes, logits = self.model(image, size)
        boxes, whole = tiles.in_image(boxes, window)
        return boxes[whole], logits[whole]
