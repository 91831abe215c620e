"""The identity embedding. It sees only the image, so it holds wherever the object goes."""

import torch
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.layers import mlp, unit_length
from planet_tracker_ros.network.sampling import cell_offsets, sample_pyramid

STRIPES = 4


class AppearanceHead(nn.Module):
    offsets: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        channels, size = architecture.appearance_channels, architecture.embedding_size
        self.register_buffer("offsets", cell_offsets(), persistent=False)
        x, y = self.offsets.T
        rows = torch.linspace(-0.35, 0.35, STRIPES)[:, None]
        self.stripes = nn.Parameter(-30 * (y - rows) ** 2 - 10 * x**2)
        self.foreground = nn.Linear(channels, STRIPES)
        self.embed = mlp(STRIPES * channels, 4 * size, size)

    def forward(self, pyramid: Tensor, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Boxes [B, Q, 4] to unit embeddings [B, Q, E] and the cells read [B, Q, CELLS, C]."""
        cells = sample_pyramid(pyramid, boxes, self.offsets)
        weights = (self.stripes + self.foreground(cells).transpose(2, 3)).softmax(-1)
        return unit_length(self.embed((weights @ cells).flatten(2))), cells
