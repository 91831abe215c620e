"""Proposals from a transformers object detector, on the hub or in a folder."""

import math

import numpy as np
from scipy.special import expit, softmax

from planet_tracker_ros.class_names import learnt_classes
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
    reads_image = True

    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings, self.runtime = settings, runtime
        self.is_slow = runtime.device == "cpu"
        self.default_period = CPU_PERIOD if self.is_slow else 0.0
        self.model = HubModel("detector", settings.detector, runtime)
        names = self.model.config.get("id2label")
        if not names:
            raise self.model.failure("it names no classes, so it is not an object detector")
        self.class_names = learnt_classes([names[index] for index in sorted(names, key=int)])
        self.saturated = False  # known once it has run
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.wanted = source.wanted_classes(self.class_names, settings, settings.detector)
        super().configure(settings)

    def propose(self, frame: Frame) -> source.Proposals:
        windows = tiles.windows(self.settings.detector_tiles)
        found = [self._detect_in(frame, window) for window in windows]
        boxes, scores = map(np.concatenate, zip(*found, strict=True))
        labels = scores.argmax(1)
        scores = scores.max(1) * self.wanted[labels]
        kept = without_duplicates(boxes, scores, labels, DUPLICATE_IOU)
        midpoint = self.midpoint_for(self.saturated)
        return source.calibrated(boxes[kept], scores[kept], labels[kept], midpoint)

    def size_for(self, camera_size: tuple[int, int]) -> tuple[int, int]:
        """At which the network sees a camera's images."""
        asked, own = self.settings.detector_megapixels, math.prod(camera_size) / 1e6
        megapixels = float(np.clip(own, *USUAL_MEGAPIXELS)) if asked == AUTOMATIC else asked
        return self.model.stated_size() or fitted_size(camera_size, 1e6 * megapixels)

    def detect(self, image: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        """Every query's box [Q, 4] and its score for each class [Q, C]."""
        boxes, logits = self.model(image, size)
        # DETR has one more logit, for "no object". Later detectors score each class on its own.
        self.saturated = logits.shape[1] > len(self.class_names)
        return boxes, softmax(logits, axis=1)[:, :-1] if self.saturated else expit(logits)

    def _detect_in(self, frame: Frame, window: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        image, size = tiles.crop(frame.image, window), self.size_for(frame.size)
        if self.settings.detector_tiles > 1:
            image = resize(image, size)  # so that every tile takes the same graph
        boxes, scores = self.detect(image, size)
        boxes, whole = tiles.in_image(boxes, window)
        return boxes[whole], scores[whole]
