"""The track queries' cross-attention: where does my object's template fit best?

A bare query vector needs far more video than we have to learn to follow. Correlation gives it that
skill for any class.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import CELLS, GRID, Architecture
from planet_tracker_ros.network.layers import unit_length
from planet_tracker_ros.network.sampling import cell_offsets, sample_pyramid

PARTS = 5  # the whole object, then its left, right, top and bottom
SHARPNESS = 20.0


class Correlation(nn.Module):
    window: Tensor
    shifts: Tensor
    pairs: Tensor

    def __init__(self, architecture: Architecture, reach: int) -> None:
        super().__init__()
        size, side, span = architecture.query_size, GRID + 2 * reach, 2 * reach + 1
        self.register_buffer("window", cell_offsets(side), persistent=False)
        self.register_buffer("shifts", cell_offsets(span), persistent=False)
        # For each template cell and each shift, its place in the flat cell-by-window similarities.
        windows = (
            torch.arange(side * side).reshape(side, side).unfold(0, span, 1).unfold(1, span, 1)
        )
        pairs = windows.reshape(CELLS, -1) + torch.arange(CELLS)[:, None] * side * side
        self.register_buffer("pairs", pairs.flatten(), persistent=False)

        x, y = cell_offsets().T
        self.parts = nn.Parameter(5 * torch.stack([0 * x, -x, x, -y, y]) - 4 * (x * x + y * y))
        self.foreground = nn.Linear(architecture.match_channels, PARTS)
        self.attend = nn.Linear(size, CELLS + 2)
        self.read = nn.Linear(span * span + PARTS * 3, size)
        self.step = nn.Linear(PARTS * 2, 4, bias=False)
        # Start by moving with the whole object and growing as its halves part.
        self.step.weight.data = torch.zeros(4, PARTS * 2)
        self.step.weight.data[[0, 1, 2, 2, 3, 3], [0, 1, 2, 4, 7, 9]] = torch.tensor(
            [1, 1, -0.5, 0.5, -0.5, 0.5]
        )

    def forward(
        self, queries: Tensor, boxes: Tensor, templates: Tensor, pyramid: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return what the queries saw [B, Q, D] and a step for each box [B, Q, 4]."""
        window = unit_length(sample_pyramid(pyramid, boxes, self.window))
        similarity = (templates @ window.transpose(2, 3)).flatten(2)
        volume = similarity.index_select(2, self.pairs).unflatten(2, (CELLS, -1))

        cells, trust, stiffness = self.attend(queries)[:, :, None].split([CELLS, 1, 1], dim=-1)
        weights = (self.parts + cells + self.foreground(templates).transpose(2, 3)).softmax(-1)
        fits = weights @ volume  # [B, Q, PARTS, shifts]
        prior = -4 * F.softplus(stiffness) * (self.shifts * self.shifts).sum(-1)
        moves = (SHARPNESS * F.softplus(trust + 1) * fits + prior).softmax(-1) @ self.shifts

        moves = moves.flatten(2)
        seen = self.read(torch.cat([fits[:, :, 0], fits.amax(-1), 4 * moves], dim=-1))
        return seen, self.step(moves)
