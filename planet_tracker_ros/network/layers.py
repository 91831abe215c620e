"""Small building blocks."""

import torch
from torch import Tensor, nn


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


def keep_active(values: Tensor, active: Tensor, fill: float = 0.0) -> Tensor:
    """Overwrite the rows of `values` [B, N, ...] that are not `active` [B, N], NaN included."""
    return torch.where(active.reshape(*active.shape, *[1] * (values.ndim - 2)), values, fill)
