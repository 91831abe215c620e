"""Masked self-attention (DecoderTracker 3.2.2) and deformable cross-attention."""

import torch
from torch import Tensor, nn

from planet_tracker_ros.network.sampling import points_around, sample

MASKED = -1e4  # finite, so that it also holds in half precision
POINTS_PER_LEVEL = 4


def attention_mask(active: Tensor) -> Tensor:
    """A bias [B, 1, Q, Q] that hides empty slots. Each row keeps its diagonal, so none is empty."""
    diagonal = torch.eye(active.shape[1], device=active.device) > 0
    return torch.where(active[:, None, None] | diagonal, 0.0, MASKED)


class SelfAttention(nn.Module):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key = nn.Linear(size, 2 * size)
        self.value, self.output = nn.Linear(size, size), nn.Linear(size, size)

    def forward(self, content: Tensor, position: Tensor, bias: Tensor) -> Tensor:
        """Content and position [B, Q, D], and a bias [B, heads or 1, Q, Q], to [B, Q, D]."""
        parts = (*self.query_key(content + position).chunk(2, dim=-1), self.value(content))
        query, key, value = (part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in parts)
        weights = (query @ key.transpose(2, 3) * key.shape[3] ** -0.5 + bias).softmax(-1)
        return self.output((weights @ value).transpose(1, 2).flatten(2))


class DeformableAttention(nn.Module):
    """Each head reads its share of the channels at a few learned points around the box."""

    def __init__(self, size: int, heads: int, channels: int, levels: int = 3) -> None:
        super().__init__()
        self.heads, points = heads, levels * POINTS_PER_LEVEL
        self.offsets = nn.Linear(size, heads * points * 2)
        self.weights = nn.Linear(size, heads * points)
        self.output = nn.Linear(POINTS_PER_LEVEL * channels, size)
        nn.init.zeros_(self.offsets.weight)
        # One point on each side of the box. The heads spread from its middle to past its edge.
        sides = torch.tensor([[-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]]).repeat(levels, 1)
        self.offsets.bias.data = (torch.linspace(0.2, 0.6, heads)[:, None, None] * sides).flatten()

    def forward(self, queries: Tensor, boxes: Tensor, levels: list[Tensor]) -> Tensor:
        """Queries [B, Q, D] and boxes [B, Q, 4] to [B, Q, D]."""
        batch, count = queries.shape[:2]
        points = points_around(boxes, self.offsets(queries).unflatten(2, (-1, 2)))
        points = points.unflatten(2, (self.heads, len(levels), -1)).transpose(1, 2).flatten(0, 1)
        values = torch.stack(
            [
                sample(level.reshape(batch * self.heads, -1, *level.shape[2:]), level_points)
                for level, level_points in zip(levels, points.unbind(2), strict=True)
            ],
            dim=2,
        )
        weights = self.weights(queries).unflatten(2, (self.heads, len(levels), -1)).softmax(3)
        values = (values * weights.transpose(1, 2).flatten(0, 1)[..., None]).sum(2)
        return self.output(values.reshape(batch, self.heads, count, -1).transpose(1, 2).flatten(2))
