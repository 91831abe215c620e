"""Geometric query lifting: the point map enters the features and the positions (Planet 3.4.1)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.layers import mlp, signed_log
from planet_tracker_ros.network.sampling import sample

POINT_FEATURES = 6
FREQUENCIES = 8


def describe_points(points: Tensor) -> Tensor:
    """A point map [B, 4, H, W] as log range, validity, direction and height: [B, 6, H, W]."""
    position, valid = points.split([3, 1], dim=1)
    distance = (position * position).sum(1, keepdim=True).clamp(min=1e-2).sqrt()
    height = signed_log(position[:, 2:])
    return torch.cat([distance.log() * valid, valid, position / distance, height], dim=1)


class FeatureLifting(nn.Module):
    """Adds an embedding of the local geometry to each level of FENet."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.enabled = architecture.lifting
        self.embed = nn.Conv2d(POINT_FEATURES, architecture.width, 3, stride=2, padding=1)
        self.levels = nn.ModuleList(
            nn.Conv2d(architecture.width, architecture.feature_channels, 1) for _ in range(3)
        )

    def forward(self, levels: list[Tensor], geometry: Tensor) -> list[Tensor]:
        embeddings = [self.embed(geometry if self.enabled else 0 * geometry).relu()]
        for _ in levels[1:]:
            embeddings.append(F.avg_pool2d(embeddings[-1], 2))
        return [
            level + project(embedding)
            for level, project, embedding in zip(levels, self.levels, embeddings, strict=True)
        ]


class PositionLifting(nn.Module):
    """A query's position: sines of its reference box, fused with the 3D point behind its centre."""

    frequencies: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.enabled, size = architecture.lifting, architecture.query_size
        frequencies = math.pi * 1.7 ** torch.arange(FREQUENCIES)
        self.register_buffer("frequencies", frequencies, persistent=False)
        self.embed = mlp(POINT_FEATURES, size // 4, size // 4)
        self.fuse = nn.Linear(8 * FREQUENCIES + size // 4, size)

    def forward(self, boxes: Tensor, geometry: Tensor) -> Tensor:
        """Boxes [B, Q, 4] to positions [B, Q, D]."""
        angles = (boxes[..., None] * self.frequencies).flatten(2)
        point = sample(geometry, boxes[:, :, None, :2])[:, :, 0]
        point = point if self.enabled else 0 * point
        return self.fuse(torch.cat([angles.sin(), angles.cos(), self.embed(point)], dim=-1))
