"""Clips whose detect queries come from the network's own anchors (DecoderTracker 3.1.5)."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from planet_tracker_ros.geometry.boxes import clip_to_image, pairwise_iou
from planet_tracker_ros.network import box_ops
from planet_tracker_ros.network.features import Features
from planet_tracker_ros.network.records import Decoded, TrackQueries
from planet_tracker_ros.proposals.own import own_proposals
from planet_tracker_ros.tracker.tbsp import SAME_CLASS_IOU
from planet_tracker_ros.training.clip_objective import ClipObjective
from planet_tracker_ros.training.clips import FALSE_PROPOSALS, Clip
from planet_tracker_ros.training.labelled.anchor_losses import anchor_losses
from planet_tracker_ros.training.losses import Rollout

LEAST_IOU = 0.25  # of a query and the object that it is matched to


class TalaObjective(ClipObjective):
    """Detect queries are matched to objects, and each slot stays bound to the object it began on.

    On clips of one frame there are no track queries, and this is plain detection.
    """

    static = False

    def propose(self, clip: Clip, anchors: list[Tensor]) -> tuple[Clip, dict[str, Tensor]]:
        maps, boxes, ignored = (
            part.detach().cpu().numpy() for part in (anchors[0], clip.boxes, clip.ignored)
        )
        rows = np.zeros((*clip.proposed.shape, 6), np.float32)
        for at in np.ndindex(rows.shape[:2]):
            rows[at] = _arranged(maps[at], boxes[at], ignored[at])
        proposals, logits, found = torch.from_numpy(rows).to(clip.boxes.device).split([4, 1, 1], -1)
        proposed = clip.proposed & (found[..., 0] > 0)
        clip = clip._replace(proposals=proposals, proposal_logits=logits[..., 0], proposed=proposed)
        return clip, anchor_losses(anchors[0], clip)


class TbspObjective(TalaObjective):
    """Weak supervision: the network starts its own tracks, and no slot is bound to an object."""

    def admit(self, proposed: Tensor, decoded: Decoded, tracks: TrackQueries) -> Tensor:
        count = proposed.shape[1]
        followed, found = decoded.boxes[:, : 2 * count, -1].detach().split(count, 1)
        overlaps = box_ops.iou(found[:, :, None], followed[:, None]) * tracks.active[:, None]
        confident = decoded.logits[:, count : 2 * count] > 0
        return proposed & confident & ~tracks.active & (overlaps.amax(-1) <= SAME_CLASS_IOU)

    def roll_out(self, frames: list[Features], clip: Clip) -> Rollout:
        """In each frame, the slots are put in the order of the objects that they now fit best."""
        rollout, count = super().roll_out(frames, clip), clip.boxes.shape[2]
        slots = rollout.decoded.boxes[:, :, :count, -1].detach()
        fits = (
            box_ops.iou(clip.boxes[:, :-1, :, None], slots[:, :, None]) * rollout.active[:, :, None]
        )
        worth = fits.cpu().numpy() + 1e-3 * np.eye(count)
        best = [
            [linear_sum_assignment(frame, maximize=True)[1] for frame in each] for each in worth
        ]
        order = torch.from_numpy(np.array(best)).to(slots.device)

        def reordered(part: Tensor) -> Tensor:
            index = order.reshape(*order.shape, *[1] * (part.ndim - 3))
            return torch.cat([part.take_along_dim(index, 2), part[:, :, count:]], 2)

        return Rollout(Decoded(*map(reordered, rollout.decoded)), *map(reordered, rollout[1:]))


def _arranged(anchors: np.ndarray, truth: np.ndarray, ignored: np.ndarray) -> np.ndarray:
    """Rows of box, logit and presence: each object's proposal, then the best of the false ones."""
    boxes, logits, _ = own_proposals(anchors)
    found = np.column_stack([boxes, logits, np.ones(len(logits))])
    rows = np.zeros((len(truth) + FALSE_PROPOSALS, 6))
    overlaps = pairwise_iou(clip_to_image(truth), boxes)
    objects, chosen = linear_sum_assignment(
        np.where(overlaps > LEAST_IOU, overlaps + 0.05 * (logits + 4), 0), maximize=True
    )
    fitting = overlaps[objects, chosen] > LEAST_IOU
    rows[objects[fitting]] = found[chosen[fitting]]
    false = pairwise_iou(clip_to_image(ignored), boxes).max(0, initial=0) < LEAST_IOU
    false[chosen[fitting]] = False
    rest = found[false][:FALSE_PROPOSALS]
    rows[len(truth) : len(truth) + len(rest)] = rest
    return rows
