"""A transformers model, from the hub or a folder, on a runtime."""

import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import snapshot_download, try_to_load_from_cache

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime, signature

FILES = ["config.json", "preprocessor_config.json", "model.safetensors"]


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
        self.programs: dict[tuple[int, ...], Program] = {}

    def __call__(self, image: np.ndarray) -> Sequence[np.ndarray]:
        batch = np.ascontiguousarray(image[None])
        if image.shape not in self.programs:
            graph = Graph(self.task, self._build, signature([batch]), self._digest(), tolerant=True)
            self.programs.clear()  # each holds a copy of the weights
            self.programs[image.shape] = self.runtime.load(graph)
        return [part[0] for part in self.programs[image.shape](batch)]

    def stated_size(self) -> tuple[int, int] | None:
        """The width and height that its image processor asks for, if it asks."""
        size = self.preprocessing.get("size")
        return (
            (size["width"], size["height"])
            if isinstance(size, dict) and size.get("width")
            else None
        )

    def failure(self, cause: str) -> TrackerError:
        return TrackerError(f"cannot load the {self.task} {self.name}: {cause}")

    def _build(self) -> Any:
        from planet_tracker_ros.network.hub_models import HubNetwork

        try:
            return HubNetwork(self.task, str(self.folder), self.preprocessing)
        except Exception as error:
            raise self.failure(first_line(error)) from error

    def _digest(self) -> str:
        paths = [(self.folder / name).resolve() for name in FILES]
        files = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        return repr([files, version("transformers")])


def cached_folder(name: str) -> Path | None:
    with suppress(ValueError):  # not a hub name
        cached = try_to_load_from_cache(name, FILES[-1])
        if isinstance(cached, str) and all(Path(cached).with_name(n).exists() for n in FILES):
            return Path(cached).parent
    return None


def _folder_of(name: str) -> Path:
    """A model that was downloaded once is used as it is, so a robot starts without a network."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if name.startswith(("/", ".", "~")):
            raise TrackerError("there is no such folder")
        folder = cached_folder(name) or Path(snapshot_download(name, allow_patterns=FILES))
    for needed in FILES:
        if not (folder / needed).is_file():
            raise TrackerError(f"it has no {needed}")
    return folder
