"""A part of a network in fp16, between parts in fp32."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights
from torch.utils._pytree import tree_map_only

FROZEN_EPSILON = 1e-5  # transformers' frozen batch norms have no attribute for it


class Halved(nn.Module):
    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        fold_batch_norms(inner)
        self.inner = inner.half()

    def forward(self, *inputs: Tensor, **named: Tensor) -> Any:
        inputs, named = tree_map_only(Tensor, Tensor.half, (inputs, named))
        return tree_map_only(Tensor, Tensor.float, self.inner(*inputs, **named))


@torch.no_grad()
def fold_batch_norms(network: nn.Module) -> None:
    """Into the convolutions before them. It saves kernels, and small variances underflow fp16."""
    for parent in list(network.modules()):
        for (_, before), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(before, nn.Conv2d) and type(norm).__name__.endswith("BatchNorm2d"):
                _fold(before, norm)
                setattr(parent, name, nn.Identity())


def _fold(convolution: nn.Conv2d, norm: Any) -> None:
    statistics = norm.running_mean, norm.running_var, getattr(norm, "eps", FROZEN_EPSILON)
    convolution.weight, convolution.bias = fuse_conv_bn_weights(
        convolution.weight, convolution.bias, *statistics, norm.weight, norm.bias
    )
