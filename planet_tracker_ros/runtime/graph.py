"""The interface between the networks and what runs them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError

# Takes arrays with a batch axis of 1, or resident outputs of another graph, and returns the same.
Program = Callable[..., Sequence[Any]]
Signature = tuple[tuple[tuple[int, ...], np.dtype], ...]  # each input's shape and type


@dataclass(frozen=True)
class Graph:
    """A network with static shapes. It is built only when no cached export will do."""

    name: str
    build: Callable[[], Any]  # returns a torch module
    inputs: Signature
    weights: str  # changes whenever the weights do
    fewest_bits: int = 32  # that it is known to tolerate; fewer would ruin coordinates
    resident: int = 0  # how many of its first outputs only other graphs may read
    names: tuple[list[str], list[str]] | None = None  # of its inputs and its outputs
    file: Path | None = None  # an export that came with the model
    uses_host: bool = False  # its module may make tensors from Python's numbers as it runs


class Runtime:
    name: str
    device: str
    precision: str
    # It replays each graph at fixed addresses, so a resident output lasts until the next run.
    replays = False
    halves = False  # it wants modules whose tolerant parts are in fp16 already

    # Once set, all graphs but those named take half the cores, since two of them run at once.
    greedy: tuple[str, ...] | None = None

    def load(self, graph: Graph) -> Program:
        raise NotImplementedError

    def threads_for(self, graph: Graph) -> int:
        cores = len(os.sched_getaffinity(0))
        return cores if self.greedy is None or graph.name in self.greedy else (cores + 1) // 2

    @property
    def facts(self) -> dict[str, str]:
        return {"runtime": self.name, "device": self.device, "precision": self.precision}

    def __str__(self) -> str:
        return f"{self.name} on {self.device} in {self.precision}"

    def _take_precision(self, asked: str, offered: list[str]) -> None:
        """`offered` has the fastest first."""
        if asked not in ("auto", *offered):
            raise TrackerError(f"it has no {asked} here, only {' and '.join(offered)}")
        self.precisions = offered
        self.precision = offered[0] if asked == "auto" else asked


def signature(inputs: Sequence[Any]) -> Signature:
    """Inputs that are not NumPy's are resident on a GPU, and those are float32."""
    return tuple(
        (tuple(part.shape), part.dtype if isinstance(part, np.ndarray) else np.dtype(np.float32))
        for part in inputs
    )
