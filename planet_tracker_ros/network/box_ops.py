"""Boxes inside the network: (centre x, centre y, width, height), in fractions of the image."""

import torch
from torch import Tensor

SMALLEST_SIDE = 2e-3


def to_corners(boxes: Tensor) -> Tensor:
    centre, size = boxes.split(2, dim=-1)
    return torch.cat([centre - size / 2, centre + size / 2], dim=-1)


def clip_to_image(boxes: Tensor) -> Tensor:
    low, high = to_corners(boxes).clamp(0, 1).split(2, dim=-1)
    return torch.cat([(low + high) / 2, (high - low).clamp(min=SMALLEST_SIDE)], dim=-1)


def shift_boxes(boxes: Tensor, steps: Tensor) -> Tensor:
    """Move by steps[..., :2] box sizes and scale by exp(steps[..., 2:])."""
    (centre, size), (move, grow) = boxes.split(2, dim=-1), steps.split(2, dim=-1)
    return torch.cat([centre + move * size, size * grow.clamp(-1, 1).exp()], dim=-1)


def area(boxes: Tensor) -> Tensor:
    return boxes[..., 2] * boxes[..., 3]


def shared_area(first: Tensor, second: Tensor) -> Tensor:
    (low, high), (other_low, other_high) = (to_corners(b).split(2, -1) for b in (first, second))
    sides = (torch.minimum(high, other_high) - torch.maximum(low, other_low)).clamp(min=0)
    return sides[..., 0] * sides[..., 1]


def iou(first: Tensor, second: Tensor) -> Tensor:
    shared = shared_area(first, second)
    return shared / (area(first) + area(second) - shared + 1e-9)


def giou(first: Tensor, second: Tensor) -> Tensor:
    (low, high), (other_low, other_high) = (to_corners(b).split(2, -1) for b in (first, second))
    sides = torch.maximum(high, other_high) - torch.minimum(low, other_low)
    shared = shared_area(first, second)
    union = area(first) + area(second) - shared + 1e-9
    return shared / union - 1 + union / (sides[..., 0] * sides[..., 1] + 1e-9)
