"""The decoder over track slots and detect queries (DecoderTracker 3.1.4)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.attention import DeformableAttention, SelfAttention, attention_mask
from planet_tracker_ros.network.box_ops import iou, shift_boxes
from planet_tracker_ros.network.correlation import Correlation
from planet_tracker_ros.network.features import Features
from planet_tracker_ros.network.layers import mlp, residual_head
from planet_tracker_ros.network.lifting import PositionLifting


class DecoderLayer(nn.Module):
    def __init__(self, architecture: Architecture, reach: int) -> None:
        super().__init__()
        size, heads = architecture.query_size, architecture.heads
        self.correlation = Correlation(architecture, reach)
        self.cross_attention = DeformableAttention(size, heads, architecture.feature_channels)
        self.self_attention = SelfAttention(size, heads)
        self.feed_forward = mlp(size, 2 * size, size)
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(3))
        self.refine = residual_head(size, size, 4)

    def forward(
        self,
        queries: Tensor,
        position: Tensor,
        boxes: Tensor,
        templates: Tensor,
        features: Features,
        bias: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Update queries [B, Q, D] and boxes [B, Q, 4]. The first rows are the track slots."""
        slots = templates.shape[1]
        found = self.correlation(queries[:, :slots], boxes[:, :slots], templates, features.match)
        seen, step = (F.pad(part, (0, 0, 0, boxes.shape[1] - slots)) for part in found)
        boxes = shift_boxes(boxes, step)
        looked = self.cross_attention(queries + position, boxes.detach(), features.levels)
        queries = self.norms[0](queries + seen + looked)
        queries = self.norms[1](queries + self.self_attention(queries, position, bias))
        queries = self.norms[2](queries + self.feed_forward(queries))
        return queries, shift_boxes(boxes, 0.25 * self.refine(queries))


class Decoder(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.position = PositionLifting(architecture)
        self.overlap_bias = nn.Parameter(torch.linspace(2, 8, architecture.heads)[:, None, None])
        self.layers = nn.ModuleList(
            DecoderLayer(architecture, reach) for reach in architecture.reaches
        )

    def forward(
        self, queries: Tensor, boxes: Tensor, active: Tensor, templates: Tensor, features: Features
    ) -> tuple[Tensor, list[Tensor]]:
        """Return the queries [B, Q, D], and the boxes [B, Q, 4] after each layer."""
        overlap = iou(boxes[:, :, None], boxes[:, None])[:, None]
        bias = attention_mask(active) + self.overlap_bias * overlap
        refined = []
        for layer in self.layers:
            position = self.position(boxes, features.geometry)
            queries, boxes = layer(queries, position, boxes, templates, features, bias)
            refined.append(boxes)
            boxes = boxes.detach()
        return queries, refined
