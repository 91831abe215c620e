"""The encoder's losses (DecoderTracker eq. 7): focal on the classes, L1 and GIoU on the boxes."""

import torch
import torch.nn.functional as F
from torch import Tensor

from planet_tracker_ros.geometry.anchors import anchor_boxes
from planet_tracker_ros.network.box_ops import clip_to_image
from planet_tracker_ros.training.clips import Clip
from planet_tracker_ros.training.losses import box_error, weighted_mean

LEAST_VISIBLE = 0.2  # anything less is neither object nor background
SPREAD, LEAST_SPREAD = 0.14, 0.45  # of an object's peak: in its sizes, and in cells
NEAR = 0.3  # the share of the peak from which a cell learns the box


def anchor_losses(anchors: Tensor, clip: Clip) -> dict[str, Tensor]:
    """Anchors are [B, T + 1, 4 + classes, h, w]. Cells go to objects by their centres' distance."""
    values = anchors.flatten(0, 1).flatten(2)
    grid = anchors.new_tensor(anchors.shape[:2:-1])
    cells = torch.cartesian_prod(
        *(torch.arange(n, device=grid.device) for n in anchors.shape[3:])
    ).flip(1)
    truth, visible = clip.boxes.flatten(0, 1), clip.visibility.flatten(0, 1) > LEAST_VISIBLE
    labels = clip.labels.repeat_interleave(anchors.shape[1], 0)

    centres, sizes = (clip_to_image(truth) * grid.tile(2))[:, :, None].split(2, -1)
    distances = (((cells + 0.5 - centres) / (SPREAD * sizes).clamp(min=LEAST_SPREAD)) ** 2).sum(-1)
    peaks = (0.5 * (distances.amin(-1, keepdim=True) - distances)).clamp(min=-30).exp() * visible[
        ..., None
    ]
    heat = torch.zeros_like(values[:, 4:]).scatter_reduce(
        1, labels[..., None].expand_as(peaks), peaks, "amax"
    )

    doubtful = torch.cat([clip.ignored.flatten(0, 1), truth * ~visible[..., None]], 1) * grid.tile(
        2
    )
    centres, sizes = doubtful[:, :, None].split(2, -1)
    background = ~((cells + 0.5 - centres).abs() < sizes / 2).all(-1).any(1, keepdim=True)
    logits, hit = values[:, 4:], heat == 1
    missed = -F.logsigmoid(logits) * (-logits).sigmoid() ** 2
    imagined = -F.logsigmoid(-logits) * logits.sigmoid() ** 2 * (1 - heat) ** 4 * background
    focal = torch.where(hit, missed, imagined).sum() / hit.sum().clamp(min=len(values))

    nearness, owners = peaks.max(1)
    image, cell = (nearness > NEAR).nonzero().T
    owner = owners[image, cell]
    boxes = torch.cat(anchor_boxes(values[image, :4, cell], cells[cell], grid), -1)
    weights = nearness[image, cell] / peaks.sum(-1)[image, owner]
    return {
        "anchor_focal": focal,
        "anchor_box": weighted_mean(box_error(boxes[:, None], truth[image, owner]), weights),
    }
