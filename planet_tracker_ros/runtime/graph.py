"""The interface between the networks and what runs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

# Takes arrays with a batch axis of 1, or what a resident graph returned, and returns the same.
Program = Callable[..., Sequence[Any]]
Signature = tuple[tuple[tuple[int, ...], np.dtype], ...]  # each input's shape and type


@dataclass(frozen=True)
class Graph:
    """A network with static shapes. It is built only when no cached export will do."""

    name: str
    build: Callable[[], Any]  # returns a torch module
    inputs: Signature
    weights: str  # changes whenever the weights do
    tolerant: bool = False  # it may run in 16 bits, which would ruin coordinates
    resident: bool = False  # its outputs stay on the device, until it next runs
    names: tuple[list[str], list[str]] | None = None  # of its inputs and its outputs
    file: Path | None = None  # an export that came with the model


class Runtime(Protocol):
    name: str
    device: str

    def load(self, graph: Graph) -> Program: ...

    def fetch(self, resident: Any) -> np.ndarray: ...


def signature(inputs: Sequence[Any]) -> Signature:
    """Inputs that are not NumPy's are a resident graph's outputs, and those are float32."""
    shapes = (part.shape() if callable(part.shape) else part.shape for part in inputs)
    types = (p.dtype if isinstance(p, np.ndarray) else np.dtype(np.float32) for p in inputs)
    return tuple(zip(map(tuple, shapes), types, strict=True))
