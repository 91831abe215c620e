"""What speaks for a sighting being an identity. All of it is relative, so it holds in any scene."""

import torch
from torch import Tensor

from planet_tracker_ros.network.architecture import HISTORY
from planet_tracker_ros.network.box_ops import area, clip_to_image, iou, shared_area, to_corners
from planet_tracker_ros.network.records import Memories, Sightings

SIGHTING_CLUES, IDENTITY_CLUES, PAIR_CLUES = 11, 8 + HISTORY, 21


def sighting_clues(sightings: Sightings) -> Tensor:
    """[B, P, SIGHTING_CLUES]: its scores, its rivals of the same class, and the image's edges."""
    boxes, score = sightings.proposed, sightings.logits[..., 0]
    mine, theirs = boxes[:, :, None], boxes[:, None]
    others = torch.eye(boxes.shape[1], device=boxes.device) < 1
    rivals = others & sightings.active[:, None]
    rivals = rivals & (sightings.labels[:, :, None] == sightings.labels[:, None])
    stronger = rivals & (score[:, None] > score[:, :, None])
    shared, overlap = shared_area(mine, theirs), iou(mine, theirs)
    crowding = [overlap * rivals, overlap * stronger]
    crowding += [shared / area(box).clamp(min=1e-6) * stronger for box in (mine, theirs)]
    clues = [part.amax(2) for part in crowding]
    clues += [
        iou(boxes, sightings.refined),
        sightings.deviations.sign(),
        _soft(sightings.deviations),
    ]
    edges = (2 * (boxes[..., :2] - 0.5).abs() + boxes[..., 2:] - 0.96).clamp(0.0, 0.04) * 25
    return torch.cat([sightings.logits.clamp(-6, 6) / 3, edges, torch.stack(clues, -1)], -1)


def identity_clues(memories: Memories) -> Tensor:
    """[B, I, IDENTITY_CLUES]: how well it is being followed, and how sure its prediction is."""
    expected = memories.expected
    clues = [
        2 * memories.visibility,
        iou(memories.followed, expected),
        area(clip_to_image(expected)) / area(expected),
        memories.spreads.log() / 2,
        _soft(_length(memories.drifts / expected[..., 2:])),
        memories.deviations.sign(),
        _soft(3 * memories.deviations),
        _soft(3 * _length(memories.point_drifts)),
    ]
    return torch.cat([torch.stack(clues, -1), memories.history], -1)


def pair_clues(sightings: Sightings, memories: Memories) -> Tensor:
    """[B, P, I, PAIR_CLUES]: how the two differ in the image and in space."""
    box, expected = clip_to_image(sightings.refined)[:, :, None], memories.expected[:, None]
    followed, size = clip_to_image(memories.followed)[:, None], expected[..., 2:]
    # The nearer edge on each axis still agrees when the other one is cut off.
    low, high = (to_corners(box) - to_corners(expected)).abs().split(2, -1)
    offset = (box[..., :2] - expected[..., :2]) / size
    growth = (box[..., 2:] / size).log()
    by_axis = [
        _soft(4 * ((box[..., :2] - followed[..., :2]) / size).abs()),
        _soft(4 * offset.abs()),
        _soft(4 * torch.minimum(low, high) / size),
        (2 * growth).clamp(-4, 4),
    ]
    shared = shared_area(box, followed)
    clues = [
        2 * iou(box, followed),
        2 * iou(box, clip_to_image(expected)),
        shared / area(box),
        shared / area(followed),
        _soft(_length(offset) / memories.spreads[:, None]),
        _soft(2 * _length(offset + memories.drifts[:, None] / size)),
    ]
    clues += _spatial_clues(sightings, memories, growth[..., 1])
    return torch.cat([*by_axis, torch.stack(clues, -1)], -1)


def _spatial_clues(sightings: Sightings, memories: Memories, growth: Tensor) -> list[Tensor]:
    point, expected = sightings.points[:, :, None], memories.points[:, None]
    mine, theirs = sightings.deviations[:, :, None], memories.deviations[:, None]
    apart, ranges = point - expected, (_length(point), _length(expected))
    along = (apart * point).sum(-1) / ranges[0]
    across = ((apart * apart).sum(-1) - along * along).clamp(min=1e-6).sqrt()
    placed = (mine * theirs).sign()
    clues = [
        _soft(3 * along.abs()),
        _soft(3 * across),
        _soft(along.abs() / (mine + theirs + 0.02)),
        _soft(across / (theirs + 0.02)),
        _soft(3 * _length(apart + memories.point_drifts[:, None])),
        _soft(8 * (growth + (ranges[0] / ranges[1]).log()).abs()),  # heights in metres
    ]
    return [placed, *(clue * placed for clue in clues)]


def _length(vectors: Tensor) -> Tensor:
    return ((vectors * vectors).sum(-1) + 1e-6).sqrt()


def _soft(values: Tensor) -> Tensor:
    return (1 + values.clamp(0, 200)).log()
