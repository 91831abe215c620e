"""Anchored 3D localization: lift the box through the point map, then correct (Planet 3.4.2).

One point behind the box's centre may be a hole, the background or an occluder. So the anchor is
chosen by attention, among the box's cells and its foot.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import CELLS, GRID, Architecture
from planet_tracker_ros.network.attention import MASKED
from planet_tracker_ros.network.box_ops import area
from planet_tracker_ros.network.layers import mlp, residual_head, signed_log
from planet_tracker_ros.network.sampling import cell_offsets, points_around, sample

CLUES = 8


class AnchoredLocalization(nn.Module):
    offsets: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        size = architecture.query_size
        offsets = torch.cat([cell_offsets(), torch.tensor([[0.0, 0.5]])])
        self.register_buffer("offsets", offsets, persistent=False)
        self.depth_prior = nn.Parameter(-10 * (offsets * offsets).sum(-1))
        self.ground_prior = nn.Parameter(F.pad(torch.zeros(CELLS), (0, 1), value=12.0))
        self.look = nn.Linear(architecture.appearance_channels, 3)
        self.attend = nn.Linear(size, CELLS + 1)
        self.rate = mlp(CLUES, 16, 1)
        self.correct = nn.Sequential(
            nn.Linear(size + CLUES + 10 + 3 * GRID + 4, size),
            nn.ReLU(),
            residual_head(size, size, 4),
        )

    def forward(
        self, queries: Tensor, boxes: Tensor, cells: Tensor, geometry: Tensor, optics: Tensor
    ) -> Tensor:
        """Return [B, Q, 4]: the centre's image x and y, its range, and that range's deviation.

        The range is 0 where the box holds no valid point. `optics` [B, 3] has the two focal
        lengths, in image sizes, and 1 if the point map is only the ground.
        """
        return self.locate(queries, boxes, cells, self.read(geometry, boxes), optics)

    def read(self, geometry: Tensor, boxes: Tensor) -> Tensor:
        return sample(geometry, points_around(boxes, self.offsets))

    def locate(
        self, queries: Tensor, boxes: Tensor, cells: Tensor, points: Tensor, optics: Tensor
    ) -> Tensor:
        focal_x, focal_y, on_ground = optics[:, None, None].unbind(-1)
        angle = (area(boxes)[..., None] / (focal_x * focal_y)).sqrt().clamp(max=1)
        valid = (points[..., 1] > 0.05).to(points.dtype)
        points = points / points[..., 1:2].clamp(min=0.05)
        log_range, elevation = points[..., 0], points[..., 4]

        count = valid.sum(-1, keepdim=True)
        mean = (log_range * valid).sum(-1, keepdim=True) / count.clamp(min=1)
        behind = (log_range - mean) / angle * valid  # in object sizes
        near_each_other = (1 - 2 * (behind[..., None] - behind[..., None, :]).abs()).relu()
        company = (near_each_other @ valid[..., None])[..., 0] / count.clamp(min=1)
        place = self.offsets.expand(*valid.shape, 2)
        clues = torch.stack([signed_log(behind), 4 * company, on_ground.expand_as(valid)], dim=-1)
        clues = torch.cat([clues, place, F.pad(self.look(cells), (0, 0, 0, 1))], dim=-1)

        prior = on_ground * self.ground_prior + (1 - on_ground) * self.depth_prior
        logits = prior + self.attend(queries) + 4 * self.rate(clues)[..., 0]
        weights = (logits + MASKED * (1 - valid)).softmax(-1)
        anchor = (weights * log_range).sum(-1, keepdim=True)

        scatter = (weights * (log_range - anchor).abs()).sum(-1, keepdim=True) / angle
        slope = (weights * elevation).sum(-1, keepdim=True)
        edges = (2 * (boxes[..., :2] - 0.5).abs() + boxes[..., 2:] - 0.95).relu() * 20
        shape = (boxes[..., 2:3] * focal_y / (boxes[..., 3:] * focal_x)).log()
        summary = [scatter.clamp(max=3), slope, slope * on_ground, count / CELLS, valid[..., -1:]]
        summary += [angle.log(), anchor + angle.log(), shape, edges]
        summary.append(_profile((log_range - anchor) / angle, valid))
        rise = ((log_range - anchor).clamp(max=3).exp() * elevation - slope) / angle * valid
        heights = [rise.amin(-1, True), rise.amax(-1, True), rise[..., -1:]]  # above the anchor
        summary += [signed_log(2 * torch.cat(heights, -1)), signed_log(anchor.exp() * slope)]
        pooled = (weights[:, :, None] @ clues)[:, :, 0]
        move, push, doubt = self.correct(torch.cat([queries, pooled, *summary], -1)).split(
            [2, 1, 1], dim=-1
        )
        distance = (anchor + angle * push.clamp(-3, 3)).exp() * count.clamp(max=1)
        deviation = distance * angle * (doubt - 1).clamp(-4, 3).exp()
        return torch.cat([boxes[..., :2] + 0.25 * move * boxes[..., 2:], distance, deviation], -1)


class DirectLocalization(nn.Module):
    """Regresses the same from the query alone: the baseline that anchoring is measured against."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.regress = residual_head(architecture.query_size + 4, architecture.query_size, 4)

    def forward(
        self, queries: Tensor, boxes: Tensor, cells: Tensor, geometry: Tensor, optics: Tensor
    ) -> Tensor:
        angles = (boxes[..., 2:] / optics[:, None, :2]).log()
        outputs = self.regress(torch.cat([queries, angles, boxes[..., :2]], -1))
        move, log_range, doubt = outputs.split([2, 1, 1], dim=-1)
        distance = (2 + log_range).clamp(-2, 6).exp() * geometry[:, 1].amax((1, 2))[:, None, None]
        deviation = distance * (doubt - 2).clamp(-6, 1).exp()
        return torch.cat([boxes[..., :2] + 0.25 * move * boxes[..., 2:], distance, deviation], -1)


def _profile(behind: Tensor, valid: Tensor) -> Tensor:
    """The surface's shape around the anchor, by column and by row. It shows how deep a body is."""
    behind, valid = (part[..., :CELLS].unflatten(2, (GRID, GRID)) for part in (behind, valid))
    near = valid * (2.5 - behind.abs()).clamp(0.0, 1.0)
    means = [(behind * near).sum(axis) / (near.sum(axis) + 0.1) for axis in (2, 3)]
    return 2 * torch.cat([*means, near.mean(2)], -1)
