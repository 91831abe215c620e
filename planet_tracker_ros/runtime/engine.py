"""The tracker's network on a runtime, with NumPy in and out."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.geometry.point_map import Ranging, empty_point_map
from planet_tracker_ros.geometry.resizing import resize
from planet_tracker_ros.network.checkpoint import load_checkpoint
from planet_tracker_ros.network.records import (
    MAPS,
    Decoded,
    DetectQueries,
    Memories,
    Sightings,
    TrackQueries,
    Vectors,
    Verdict,
    names_of,
)
from planet_tracker_ros.runtime import rows
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime, signature
from planet_tracker_ros.runtime.model_folder import read_model


@dataclass
class Encoded:
    """One frame, in the form that the engine which made it takes."""

    parts: Sequence[Any]
    anchors: Any = None


class Engine:
    def __init__(self, path: Path, runtime: Runtime) -> None:
        self.model, self.runtime = read_model(path), runtime
        self.architecture = self.model.architecture
        self.programs: dict[tuple, Program] = {}
        self.shares = rows.WHOLE if self.model.fixed or runtime.replays else rows.SHARES

    @cached_property
    def digest(self) -> str:
        return "" if self.model.fixed else hashlib.sha256(self.model.path.read_bytes()).hexdigest()

    def rehearse(self, steps: Callable[[], None]) -> None:
        """Run `steps`, which have no objects, once for each shape that objects could give them."""
        shares = self.shares
        try:
            for share in shares:
                self.shares = (share,)
                steps()
        finally:
            self.shares = shares

    def fit(self, image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """The image as `encode` wants it."""
        return resize(image, size)

    def encode(self, image: np.ndarray, ranging: Ranging) -> Encoded:
        measured = ranging.clearance.any() or ranging.depth.any()
        points = ranging.point_map() if measured else empty_point_map(ranging.depth.shape[::-1])
        inputs = batched([image, points])
        # Late proposals need an earlier frame's maps, which a GPU's next run would overwrite.
        outputs = self._run("encode", inputs, resident=0 if self.runtime.replays else len(MAPS))
        return Encoded([inputs[1], *outputs[: len(MAPS)]], *outputs[len(MAPS) :])

    def anchors(self, frame: Encoded) -> np.ndarray:
        return frame.anchors[0]

    def decode(
        self,
        frame: Encoded,
        optics: np.ndarray,
        tracks: TrackQueries,
        proposals: DetectQueries | None,
    ) -> Decoded:
        records: list[Any] = [tracks, proposals] if proposals else [tracks]
        chosen = rows.choose(records, self.shares)
        points, *maps = frame.parts
        inputs = [points, *batched([optics]), *maps, *batched(rows.gather(records, chosen))]
        *outputs, queries = self._run("decode" if proposals else "follow", inputs)
        slots, count = len(tracks.active), sum(len(record.active) for record in records)
        places = np.concatenate([chosen[0], *(slots + each for each in chosen[1:])])
        spread = [rows.scatter(part[0], [places], [count]) for part in outputs]
        return Decoded._make([*spread, rows.scatter(queries[0], chosen[:1], [slots])])

    def identify(self, sightings: Sightings, memories: Memories) -> Verdict:
        seen, known = chosen = rows.choose([sightings, memories], self.shares)
        logits, boxes = self._run("identify", batched(rows.gather([sightings, memories], chosen)))
        count, identities = len(sightings.active), len(memories.active)
        answers = np.append(known, [identities, identities + 1])
        return Verdict(
            rows.scatter(logits[0], [seen, answers], [count, identities + 2], -np.inf),
            rows.scatter(boxes[0], chosen, [count, identities]),
        )

    def carry(self, vectors: Vectors, decoded: Decoded) -> Vectors:
        """What the slots hold after a frame."""
        states = decoded.states[: len(decoded.queries)]
        return vectors._replace(states=states, queries=decoded.queries)

    def seed(
        self,
        frame: Encoded,
        vectors: Vectors,
        decoded: Decoded,
        boxes: np.ndarray,
        sources: np.ndarray,
    ) -> Vectors:
        """Start afresh each slot whose source, a row of `decoded`, is a proposal."""
        templates = self._run("seed", [frame.parts[1], *batched([boxes])])[0][0]
        states, embeddings = decoded.states[sources], decoded.embeddings[sources]
        return vectors.seeded(sources >= len(sources), states, templates, embeddings, np)

    def _run(self, step: str, inputs: list[Any], resident: int = 0) -> Sequence[Any]:
        shapes = signature(inputs)
        if (step, shapes) not in self.programs:
            self.programs[step, shapes] = self.runtime.load(self._graph(step, inputs, resident))
        return self.programs[step, shapes](*inputs)

    def _graph(self, step: str, inputs: list[Any], resident: int) -> Graph:
        names, bits = names_of(step, bool(self.architecture.classes)), 8 if step == "encode" else 32
        file, build = self.model.graph_file(step), partial(self._module, step)
        return Graph(step, build, signature(inputs), self.digest, bits, resident, names, file)

    def _module(self, step: str) -> Any:
        from planet_tracker_ros.network.steps import Step

        return Step(self._network, step)

    @cached_property
    def _network(self) -> Any:
        return load_checkpoint(self.model.path)


def batched(arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Add the batch axis. Masks and images keep their types, and all else is float32."""
    kept = (np.dtype(bool), np.dtype(np.uint8))
    return [
        np.ascontiguousarray(a[None], a.dtype if a.dtype in kept else np.float32) for a in arrays
    ]
