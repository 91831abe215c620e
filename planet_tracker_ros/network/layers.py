"""Small building blocks."""

from typing import TypeVar

import torch
from torch import Tensor, nn

FILLER = 0.5  # what empty rows hold: as a box, it is finite under every operation
Record = TypeVar("Record", bound=tuple)


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def residual_head(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """An MLP that starts at zero, for corrections to an estimate that is already good."""
    head = mlp(inputs, hidden, outputs)
    for parameter in head[-1].parameters():
        nn.init.zeros_(parameter)
    return head


def signed_log(values: Tensor) -> Tensor:
    """Linear near zero and logarithmic far from it."""
    return values.sign() * (1 + values.abs()).log()


def unit_length(vectors: Tensor) -> Tensor:
    return vectors * torch.rsqrt((vectors * vectors).sum(-1, keepdim=True) + 1e-6)


def scrub(record: Record) -> Record:
    """Overwrite the rows of a record that its first field marks as empty, NaN included."""
    active, *parts = record
    masks = (active.reshape(*active.shape, *[1] * (part.ndim - 2)) for part in parts)
    clean = (torch.where(mask, part, FILLER) for mask, part in zip(masks, parts, strict=True))
    return type(record)(active, *clean)
