"""A transformers model, from the hub or a folder, on a runtime."""

import json
import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.geometry.resizing import resize
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime, signature

FILES = ["config.json", "preprocessor_config.json", "model.safetensors"]
MEASURED_IN_INT8 = ("detr",)
CAPTURABLE = ("detr", "depth_anything", "glpn")  # as they are, which saves seconds at the start


class HubModel:
    def __init__(self, task: str, name: str, runtime: Runtime) -> None:
        """`task` is the setting that names the model."""
        self.task, self.name, self.runtime = task, name, runtime
        try:
            self.folder = _folder_of(name)
            self.config, self.preprocessing = (
                json.loads((self.folder / file).read_bytes()) for file in FILES[:2]
            )
        except Exception as error:  # the hub's client has no common base for its errors
            raise self.failure(first_line(error)) from error
        self.programs: dict[tuple, Program] = {}

    def __call__(self, image: np.ndarray, size: tuple[int, int]) -> Sequence[np.ndarray]:
        """The network sees the image at `size`."""
        batch = np.ascontiguousarray((image if self.runtime.replays else resize(image, size))[None])
        if (batch.shape, size) not in self.programs:
            self.programs.clear()  # each holds a copy of the weights
            self.programs[batch.shape, size] = self._load(batch, size)
        outputs = [part[0] for part in self.programs[batch.shape, size](batch)]
        if not all(np.isfinite(part).all() for part in outputs):
            advice = "" if self.runtime.precision == "fp32" else ": set precision=fp32"
            fault = f"gave NaN or infinity with {self.runtime}{advice}"
            raise TrackerError(f"the {self.task} {self.name} {fault}")
        return outputs

    def stated_size(self) -> tuple[int, int] | None:
        """The width and height that its image processor or its backbone asks for, if any."""
        size = self.preprocessing.get("size")
        if isinstance(size, dict) and size.get("width"):
            return size["width"], size["height"]
        if self.config.get("model_type") == "rf_detr":  # a square of whole attention windows
            backbone = self.config["backbone_config"]
            multiple = backbone["patch_size"] * backbone["num_windows"]
            side = math.ceil(backbone["image_size"] / multiple) * multiple
            return side, side
        return None

    def failure(self, cause: str) -> TrackerError:
        return TrackerError(f"cannot load the {self.task} {self.name}: {cause}")

    def _load(self, batch: np.ndarray, size: tuple[int, int]) -> Program:
        family = self.config.get("model_type")
        bits, uses_host = 8 if family in MEASURED_IN_INT8 else 16, family not in CAPTURABLE
        build, weights = partial(self._build, size), self._digest(size)
        graph = Graph(self.task, build, signature([batch]), weights, bits, uses_host=uses_host)
        try:
            return self.runtime.load(graph)
        except Exception as error:  # transformers, the exporter and the runtimes share no base
            raise self.failure(f"{first_line(error)} ({self.runtime})") from error

    def _build(self, size: tuple[int, int]) -> Any:
        from planet_tracker_ros.network.device_steps import Resizing
        from planet_tracker_ros.network.hub_models import HubNetwork

        network = HubNetwork(self.task, str(self.folder), self.preprocessing, self.runtime.halves)
        return Resizing(network, size) if self.runtime.replays else network

    def _digest(self, size: tuple[int, int]) -> str:
        paths = [(self.folder / name).resolve() for name in FILES]
        files = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        return repr([files, size, self.runtime.halves, version("transformers")])


def cached_folder(name: str) -> Path | None:
    with suppress(ValueError):  # not a hub name
        cached = hub.try_to_load_from_cache(name, FILES[-1])
        if isinstance(cached, str) and all(Path(cached).with_name(n).exists() for n in FILES):
            return Path(cached).parent
    return None


def _folder_of(name: str) -> Path:
    """A model that was downloaded once is used as it is, so a robot starts without a network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith(("/", ".", "~")):
            raise TrackerError("there is no such folder")
        folder = cached_folder(name) or _download(name)
    for needed in FILES:
        if not (folder / needed).is_file():
            raise TrackerError(f"it has no {needed}")
    return folder


def _download(name: str) -> Path:
    if not sys.stderr.isatty():
        hub.utils.disable_progress_bars()
    return Path(hub.snapshot_download(name, allow_patterns=FILES))
