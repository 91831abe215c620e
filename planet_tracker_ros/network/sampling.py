"""Reading feature maps at points and over boxes."""

import torch
import torch.nn.functional as F
from torch import Tensor

from planet_tracker_ros.network.architecture import GRID

PYRAMID_HEIGHT = 1 + 1 / 2 + 1 / 4


def cell_offsets(side: int = GRID) -> Tensor:
    """A side x side lattice around a box's centre, in box sizes: [side * side, 2] of (x, y)."""
    steps = (torch.arange(side) - (side - 1) / 2) / GRID
    return torch.cartesian_prod(steps, steps).flip(-1)


def points_around(boxes: Tensor, offsets: Tensor) -> Tensor:
    """Boxes [B, Q, 4] and offsets [..., P, 2] to image points [B, Q, P, 2]."""
    centre, size = boxes[:, :, None].split(2, dim=-1)
    return centre + offsets * size


def sample(features: Tensor, points: Tensor) -> Tensor:
    """Features [B, C, H, W] at image points [B, Q, P, 2], as [B, Q, P, C]."""
    return F.grid_sample(features, points * 2 - 1, align_corners=False).permute(0, 2, 3, 1)


def stack_pyramid(features: Tensor) -> Tensor:
    """A map above its half-size and quarter-size averages, so one lookup can serve any box."""
    half = F.avg_pool2d(features, 2)
    levels = (features, half, F.avg_pool2d(half, 2))
    return torch.cat([F.pad(level, (0, features.shape[3] - level.shape[3])) for level in levels], 2)


def sample_pyramid(pyramid: Tensor, boxes: Tensor, offsets: Tensor) -> Tensor:
    """Read each box from the level whose pixels are about the size of its cells."""
    height, width = round(pyramid.shape[2] / PYRAMID_HEIGHT), pyramid.shape[3]
    cell_area = boxes[..., 2:3] * boxes[..., 3:] * (height * width / GRID**2)
    scale = torch.where(cell_area > 12, 0.25, torch.where(cell_area > 3, 0.5, 1.0))
    x, y = points_around(boxes, offsets).unbind(-1)
    inside = torch.maximum((x - 0.5).abs(), (y - 0.5).abs()) <= 0.5
    # Staying half a pixel inside a level keeps its neighbours from bleeding in.
    x = torch.minimum(x * scale, scale - 0.5 / width).clamp(min=0.5 / width)
    y = torch.minimum(y * scale, scale - 0.5 / height).clamp(min=0.5 / height)
    y = (y + 2 - 2 * scale) / PYRAMID_HEIGHT
    return sample(pyramid, torch.stack([torch.where(inside, x, -1.0), y], dim=-1))
