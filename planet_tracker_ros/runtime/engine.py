"""The tracker's network on a runtime, with NumPy in and out."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planet_tracker_ros.network.checkpoint import load_checkpoint
from planet_tracker_ros.network.records import (
    Decoded,
    DetectQueries,
    Memories,
    Sightings,
    TrackQueries,
    Verdict,
    names_of,
)
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime, signature
from planet_tracker_ros.runtime.model_folder import read_model


class Encoded(NamedTuple):
    """One frame's features, in the runtime's own memory. The next frame overwrites them."""

    points: np.ndarray
    maps: Sequence[Any]
    anchors: np.ndarray | None = None


class Engine:
    def __init__(self, path: Path, runtime: Runtime) -> None:
        self.model, self.runtime = read_model(path), runtime
        self.architecture = self.model.architecture
        self.programs: dict[tuple, Program] = {}

    @cached_property
    def digest(self) -> str:
        return "" if self.model.fixed else hashlib.sha256(self.model.path.read_bytes()).hexdigest()

    def encode(self, image: np.ndarray, points: np.ndarray) -> Encoded:
        inputs = _batched([image, points])
        maps = self._run("encode", inputs)
        if not self.architecture.classes:
            return Encoded(inputs[1], maps)
        return Encoded(inputs[1], maps[:-1], self.runtime.fetch(maps[-1])[0])

    def decode(
        self,
        frame: Encoded,
        optics: np.ndarray,
        tracks: TrackQueries,
        proposals: DetectQueries | None,
    ) -> Decoded:
        inputs = [
            frame.points,
            *_batched([optics]),
            *frame.maps,
            *_batched([*tracks, *(proposals or ())]),
        ]
        return Decoded(
            *(part[0] for part in self._run("decode" if proposals else "follow", inputs))
        )

    def identify(self, sightings: Sightings, memories: Memories) -> Verdict:
        return Verdict(*(p[0] for p in self._run("identify", _batched([*sightings, *memories]))))

    def seed(self, frame: Encoded, boxes: np.ndarray) -> np.ndarray:
        return self._run("seed", [frame.maps[0], *_batched([boxes])])[0][0]

    def _run(self, step: str, inputs: list[Any]) -> Sequence[Any]:
        shapes = signature(inputs)
        if (step, shapes) not in self.programs:
            first, names = step == "encode", names_of(step, bool(self.architecture.classes))
            file, build = self.model.graph_file(step), partial(self._module, step)
            graph = Graph(step, build, shapes, self.digest, first, first, names, file)
            self.programs[step, shapes] = self.runtime.load(graph)
        return self.programs[step, shapes](*inputs)

    def _module(self, step: str) -> Any:
        from planet_tracker_ros.network.steps import Step

        return Step(self._network, step)

    @cached_property
    def _network(self) -> Any:
        return load_checkpoint(self.model.path)


def _batched(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Add the batch axis. Masks and images keep their types, and all else is float32."""
    kept = (np.dtype(bool), np.dtype(np.uint8))
    return [
        np.ascontiguousarray(a[None], a.dtype if a.dtype in kept else np.float32) for a in arrays
    ]
