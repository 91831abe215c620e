"""The engine for a GPU: one graph from the camera's image to the boxes, and resident slots."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from planet_tracker_ros.geometry.point_map import Ranging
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
)
from planet_tracker_ros.runtime.engine import Encoded, Engine, batched
from planet_tracker_ros.runtime.graph import Graph, Runtime, signature
from planet_tracker_ros.runtime.model_folder import Model

KEPT = 5  # outputs of DeviceStep.decode


class DeviceEngine(Engine):
    """It serves one tracker at a time. The slots' vectors keep their batch axis."""

    def fit(self, image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        return image

    def encode(self, image: np.ndarray, ranging: Ranging) -> Encoded:
        """Nothing runs yet."""
        return Encoded(batched([image, *ranging]))

    def anchors(self, frame: Encoded) -> np.ndarray:
        *frame.parts, anchors = self._run("encode", list(frame.parts), resident=1 + len(MAPS))
        return anchors[0]

    def decode(
        self,
        frame: Encoded,
        optics: np.ndarray,
        tracks: TrackQueries,
        proposals: DetectQueries | None,
    ) -> Decoded:
        """Only the last layer's boxes come back, and only the slots' states are kept."""
        split = len(tracks) - len(Vectors._fields)
        inputs = [*frame.parts, *batched([optics, *tracks[:split]]), *_kept(tracks[split:])]
        states, queries, *self.for_seeding, table = self._run(
            "decode" if proposals else "follow", inputs + batched(proposals or ()), KEPT
        )
        boxes, logits, centres, embeddings = np.split(table[0], [4, 5, 9], axis=1)
        return Decoded(boxes[:, None], logits[:, 0], centres, embeddings, states, queries)

    def identify(self, sightings: Sightings, memories: Memories) -> Verdict:
        table = self._run("identify", batched([*sightings, *memories]))[0][0]
        logits, boxes = np.split(table, [len(memories.active) + 2], axis=1)
        return Verdict(logits, boxes.reshape(len(table), -1, 4))

    def carry(self, vectors: Vectors, decoded: Decoded) -> Vectors:
        return Vectors(decoded.states, decoded.queries, *vectors[2:])

    def seed(
        self,
        frame: Encoded,
        vectors: Vectors,
        decoded: Decoded,
        boxes: np.ndarray,
        sources: np.ndarray,
    ) -> Vectors:
        inputs = [*batched([boxes, sources]), *self.for_seeding, *_kept(vectors)]
        return Vectors(*self._run("seed", inputs, resident=len(vectors)))

    def _graph(self, step: str, inputs: list[Any], resident: int) -> Graph:
        def build() -> Any:
            from planet_tracker_ros.network.device_steps import DeviceStep

            return DeviceStep(self._network, step)

        weights = f"{self.digest} halved={self.runtime.halves}"
        return Graph(f"device_{step}", build, signature(inputs), weights, resident=resident)

    @cached_property
    def _network(self) -> Any:
        from planet_tracker_ros.network.half import Halved

        network: Any = load_checkpoint(self.model.path)
        if self.runtime.halves:
            network.fenet = Halved(network.fenet)
        return network


def engine_for(model: Model, runtime: Runtime) -> Engine:
    """An exported folder has only the separate graphs."""
    return (DeviceEngine if runtime.replays and not model.fixed else Engine)(model.path, runtime)


def _kept(vectors: Sequence[Any]) -> list[Any]:
    """A new memory's vectors are still NumPy's, without a batch axis."""
    axes = (2, 2, 3, 2)
    return [
        part[None] if len(part.shape) == n else part for part, n in zip(vectors, axes, strict=True)
    ]
