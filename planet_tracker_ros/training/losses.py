"""The losses over one batch of clips, averaged over all its objects and frames (MOTR's CAL)."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from planet_tracker_ros.network.box_ops import clip_to_image, giou, iou, to_corners
from planet_tracker_ros.network.records import Decoded
from planet_tracker_ros.training.clips import Clip

WEIGHTS = {
    "track_box": 5.0,
    "detect_box": 3.0,
    "visibility": 1.0,
    "confidence": 0.5,
    "centre": 0.25,
    "identity": 0.4,
    "teacher": 1.0,
    "anchor_focal": 1.5,
    "anchor_box": 5.0,
}
TEMPERATURE = 0.08


class Rollout(NamedTuple):
    """The network's pass over a clip; every tensor starts [B, T]."""

    decoded: Decoded
    active: Tensor  # [B, T, N]
    references: Tensor  # [B, T, N, 4]


def clip_losses(rollout: Rollout, line_up: Tensor, clip: Clip) -> dict[str, Tensor]:
    """Each loss in `WEIGHTS` but the teacher's, and a few figures to watch."""
    decoded, count = rollout.decoded, clip.boxes.shape[2]
    truth, seen = clip.boxes[:, :-1], clip.visibility[:, :-1]
    tracks, detections = decoded.boxes[:, :, :count], decoded.boxes[:, :, count : 2 * count]
    found = clip.proposed[:, :, :count]
    reachable = iou(clip_to_image(rollout.references), clip_to_image(truth)) > 0.05
    followed = rollout.active * reachable * (4 * seen + 0.1).clamp(max=1)

    track_fit, detect_fit = fits = box_fits(rollout, clip)
    visible = _ramp(track_fit, 0.35, 0.6) * _ramp(seen, 0.05, 0.3)
    correct = F.pad(_ramp(detect_fit, 0.35, 0.6), (0, clip.proposed.shape[2] - count))
    surprise = F.binary_cross_entropy_with_logits(
        decoded.logits, torch.cat([visible, correct], 2), reduction="none"
    )
    on_object = on_their_objects(fits, rollout, clip)
    centres, sizes = (part.repeat(1, 1, 2, 1) for part in (clip.centres, truth[..., 2:]))
    return {
        "track_box": weighted_mean(box_error(tracks, truth), followed),
        "detect_box": weighted_mean(box_error(detections, truth), found),
        "visibility": weighted_mean(surprise[:, :, :count], rollout.active),
        "confidence": weighted_mean(surprise[:, :, count:], clip.proposed),
        **centre_losses(decoded.centres[:, :, : 2 * count], centres, sizes, on_object),
        "identity": _identity_loss(decoded.embeddings[:, :, : 2 * count], line_up, on_object, clip),
        "track_iou": weighted_mean(track_fit, followed),
        "detect_gain": weighted_mean(detect_fit - _fit(clip.proposals[:, :, :count], truth), found),
    }


def box_fits(rollout: Rollout, clip: Clip) -> tuple[Tensor, ...]:
    """[B, T, N] twice: the IoU of each slot, and of each true proposal, with its object."""
    boxes = rollout.decoded.boxes[:, :, : 2 * clip.boxes.shape[2], -1].detach()
    return _fit(boxes, clip.boxes[:, :-1].repeat(1, 1, 2, 1)).chunk(2, 2)


def on_their_objects(fits: tuple[Tensor, ...], rollout: Rollout, clip: Clip) -> Tensor:
    """[B, T, 2N]: how far each slot, then each true proposal, is on an object that can be seen."""
    (track_fit, detect_fit), count = fits, clip.boxes.shape[2]
    fitting = [rollout.active * (track_fit > 0.5), clip.proposed[..., :count] * (detect_fit > 0.4)]
    return torch.cat(fitting, 2) * _ramp(clip.visibility[:, :-1], 0.15, 0.5).repeat(1, 1, 2)


def box_error(layers: Tensor, truth: Tensor) -> Tensor:
    """L1 on the edges, in box sizes, plus 1 - GIoU, averaged over the decoder's layers."""
    truth = truth[..., None, :]
    in_view = clip_to_image(truth)
    edges, target = to_corners(layers), to_corners(in_view)
    # Where the object leaves the image, any edge outside the image is right.
    edges = torch.where((target <= 1e-4) | (target >= 1 - 1e-4), edges.clamp(0, 1), edges)
    size = torch.maximum(in_view[..., 2:], truth[..., 2:] / 2).tile(2)
    return (
        ((edges - target) / size).abs().mean(-1) + 0.5 * (1 - giou(clip_to_image(layers), in_view))
    ).mean(-1)


def centre_losses(
    centres: Tensor, truth: Tensor, size: Tensor, weights: Tensor
) -> dict[str, Tensor]:
    """A heavy-tailed likelihood of the range, and L1 on where the centre lies in the image."""
    weights = weights * (truth[..., 2] > 0) * (centres[..., 2] > 0)
    error, deviation = (centres[..., 2] - truth[..., 2]).abs(), centres[..., 3].clamp(min=0) + 0.02
    sideways = ((centres[..., :2] - truth[..., :2]) / size).abs().sum(-1)
    loss = (1 + error / deviation).log() * 2 + deviation.log() + 5 * sideways
    return {
        "centre": weighted_mean(loss, weights),
        "range_within_20cm": weighted_mean(error < 0.2, weights),
    }


def _identity_loss(embeddings: Tensor, line_up: Tensor, weights: Tensor, clip: Clip) -> Tensor:
    """Pick each query's object from the batch's line-ups, and from other frames of its clip."""
    (_, length, rows), looks = weights.shape, clip.looks
    query_looks = looks.repeat(1, 2 * length)
    queries, weights = embeddings.flatten(1, 2), weights.flatten(1)
    across = _contrast(
        queries.flatten(0, 1) @ line_up.flatten(0, 1).T,
        query_looks.flatten()[:, None] == looks.flatten(),
        clip.visibility[:, -1].flatten() > 0.4,
        weights.flatten(),
    )
    first = slice(rows // 2, rows)  # the first frame's detect queries
    within = _contrast(
        queries[:, rows:] @ queries[:, first].transpose(1, 2),
        query_looks[:, rows:, None] == looks[:, None],
        weights[:, None, first] > 0.5,
        weights[:, rows:],
    )
    return across + 2 * within


def _contrast(similarity: Tensor, same: Tensor, usable: Tensor, weights: Tensor) -> Tensor:
    logits = torch.where(usable, similarity / TEMPERATURE, -100.0)
    loss = logits.logsumexp(-1) - torch.where(same, logits, -100.0).logsumexp(-1)
    return weighted_mean(loss, weights * (same & usable).any(-1))


def _fit(boxes: Tensor, truth: Tensor) -> Tensor:
    return iou(clip_to_image(boxes), clip_to_image(truth))


def _ramp(values: Tensor, low: float, high: float) -> Tensor:
    return ((values - low) / (high - low)).clamp(0, 1)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
