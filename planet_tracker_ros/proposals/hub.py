"""Proposals from a transformers object detector, on the hub or in a folder."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from huggingface_hub import snapshot_download, try_to_load_from_cache
from scipy.special import expit, softmax

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.geometry.boxes import to_corners
from planet_tracker_ros.geometry.resizing import fitted_size, resize
from planet_tracker_ros.proposals import source
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime, signature
from planet_tracker_ros.settings import AUTOMATIC, Settings

FILES = ["config.json", "preprocessor_config.json", "model.safetensors"]
CPU_PERIOD = 0.25
DUPLICATE_IOU = 0.7


class HubProposals:
    def __init__(self, settings: Settings, runtime: Runtime) -> None:
        self.settings, self.runtime = settings, runtime
        self.default_period = 0.0 if runtime.device == "cuda" else CPU_PERIOD
        try:
            self.folder = _folder_of(settings.detector)
            config, self.preprocessing = (
                json.loads((self.folder / n).read_bytes()) for n in FILES[:2]
            )
            if "id2label" not in config:
                raise TrackerError("it names no classes, so it is not an object detector")
            self.class_names = [config["id2label"][str(i)] for i in range(len(config["id2label"]))]
        except Exception as error:  # the hub's client has no common base for its errors
            raise self._failure(error) from error
        self.wanted = self._wanted_classes()
        self.programs: dict[tuple[int, int], Program] = {}

    def propose(self, frame: Frame) -> source.Proposals:
        size = fitted_size(frame.size, 1e6 * self.settings.detector_megapixels)
        fixed = self.preprocessing.get("size")
        if isinstance(fixed, dict) and fixed.get("width"):
            size = fixed["width"], fixed["height"]
        image = resize(frame.image, size)[None]
        if size not in self.programs:
            graph = Graph(
                "detector", self._build, signature([image]), self._digest(), tolerant=True
            )
            self.programs.clear()  # each holds a copy of the weights
            self.programs[size] = self.runtime.load(graph)
        (boxes,), (logits,) = self.programs[size](image)

        # DETR has one more logit, for "no object". Later detectors score each class on its own.
        if logits.shape[1] > len(self.class_names):
            scores, midpoint = softmax(logits, axis=1)[:, :-1], source.SATURATED_MIDPOINT
        else:
            scores, midpoint = expit(logits), source.PLAIN_MIDPOINT
        if self.settings.detector_midpoint != AUTOMATIC:
            midpoint = self.settings.detector_midpoint
        labels = scores.argmax(1)
        scores = scores.max(1) * self.wanted[labels]
        extents = np.hstack([to_corners(boxes)[:, :2], boxes[:, 2:]]).tolist()
        kept = list(
            cv2.dnn.NMSBoxesBatched(extents, scores.tolist(), labels.tolist(), 0, DUPLICATE_IOU)
        )
        return source.calibrated(boxes[kept], scores[kept], labels[kept], midpoint)

    def _wanted_classes(self) -> np.ndarray:
        known = [name.lower() for name in self.class_names]
        names = [name.lower() for name in self.settings.class_names]
        for name in names:
            if name not in known:
                listed = ", ".join(sorted(set(known) - {"n/a"}))
                raise TrackerError(
                    f"{self.settings.detector} has no class {name!r}; it has {listed}"
                )
        return np.isin(known, names or list(set(known) - {"n/a"}))

    def _build(self) -> Any:
        from planet_tracker_ros.network.hub_detector import HubDetector

        try:
            return HubDetector(str(self.folder), self.preprocessing)
        except Exception as error:
            raise self._failure(error) from error

    def _digest(self) -> str:
        paths = [(self.folder / name).resolve() for name in FILES]
        files = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        return repr([files, version("transformers")])

    def _failure(self, error: Exception) -> TrackerError:
        return TrackerError(
            f"cannot load the detector {self.settings.detector}: {first_line(error)}"
        )


def _folder_of(name: str) -> Path:
    """A model that was downloaded once is used as it is, so a robot starts without a network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith(("/", ".", "~")):
            raise TrackerError("there is no such folder")
        cached = try_to_load_from_cache(name, FILES[-1])
        whole = isinstance(cached, str) and all(Path(cached).with_name(n).exists() for n in FILES)
        folder = (
            Path(str(cached)).parent
            if whole
            else Path(snapshot_download(name, allow_patterns=FILES))
        )
    for needed in FILES:
        if not (folder / needed).is_file():
            raise TrackerError(f"it has no {needed}")
    return folder
