"""Runs the network through a batch of clips, with each slot bound to its object (TALA)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import CELLS
from planet_tracker_ros.network.box_ops import clip_to_image, shift_boxes
from planet_tracker_ros.network.features import Features
from planet_tracker_ros.network.lifting import describe_points
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.network.records import MAPS, Decoded, DetectQueries, TrackQueries
from planet_tracker_ros.training.clips import Clip
from planet_tracker_ros.training.losses import WEIGHTS, Rollout, clip_losses


def mixed_precision(device: torch.device) -> torch.autocast:
    """A processor without bf16 would emulate it, far more slowly than it computes in fp32."""
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native, cache_enabled=False)


class ClipObjective(nn.Module):
    static = True

    def __init__(self, network: TrackerNetwork, distillation: nn.Module | None) -> None:
        super().__init__()
        self.network, self.distillation = network, distillation

    def forward(self, clip: Clip) -> dict[str, Tensor]:
        point_maps = F.pad(clip.point_maps, (0, 0, 0, 0, 0, 0, 0, 1))
        (*frames, last), anchors = self.encode(clip.images, point_maps)
        clip, losses = self.propose(clip, anchors)
        boxes = clip.boxes[:, -1]
        boxes = clip_to_image(shift_boxes(boxes, 0.05 * torch.randn_like(boxes)))
        line_up, _ = self.network.appearance(last.appearance, boxes)
        losses |= clip_losses(self.roll_out(frames, clip), line_up, clip)
        if self.distillation is not None:
            with mixed_precision(boxes.device):
                losses["teacher"] = self.distillation(
                    clip.images[:, 0], frames[0].fine, frames[0].middle
                )
        weighted = [weight * losses[name] for name, weight in WEIGHTS.items() if name in losses]
        return {"loss": torch.stack(weighted).sum(), **losses}

    def encode(self, images: Tensor, point_maps: Tensor) -> tuple[list[Features], list[Tensor]]:
        """Each frame's features and, from a network with classes, the anchors [B, T, C, h, w]."""
        geometry = describe_points(point_maps.flatten(0, 1))
        with mixed_precision(geometry.device):
            maps = self.network.encode(images.flatten(0, 1), geometry)
        *parts, geometry = (m.unflatten(0, images.shape[:2]).float() for m in (*maps, geometry))
        by_frame = (part.unbind(1) for part in (*parts[: len(MAPS)], geometry))
        return [Features(*frame) for frame in zip(*by_frame, strict=True)], parts[len(MAPS) :]

    def propose(self, clip: Clip, anchors: list[Tensor]) -> tuple[Clip, dict[str, Tensor]]:
        """The clip with its proposals, and their losses. A generated one brings its own."""
        return clip, {}

    def admit(self, proposed: Tensor, decoded: Decoded, tracks: TrackQueries) -> Tensor:
        """[B, N]: which objects' detect queries seed their slots."""
        return proposed

    def roll_out(self, frames: list[Features], clip: Clip) -> Rollout:
        tracks, count = self._empty_slots(clip), clip.boxes.shape[2]
        steps, actives, references = [], [], []
        for t, features in enumerate(frames):
            centre, size = tracks.boxes.split(2, -1)
            move, growth = clip.motions[:, t].split(2, -1)
            reference = torch.cat([centre + move, (size * growth.exp()).clamp(4e-3, 4)], dim=-1)
            tracks = tracks._replace(boxes=reference, spreads=clip.spreads[:, t])
            proposals = DetectQueries(
                clip.proposed[:, t], clip.proposals[:, t], clip.proposal_logits[:, t]
            )
            decoded = self.network.decode(features, clip.optics, tracks, proposals)
            steps.append(decoded)
            actives.append(tracks.active)
            references.append(reference)

            # As in the tracker: a slot that lost its object coasts, and a match re-seeds it.
            own, theirs = slice(count), slice(count, 2 * count)
            boxes = decoded.boxes[:, :, -1].detach()
            sure = tracks.active & (decoded.logits[:, own] > 0)
            followed = torch.where(sure[..., None], boxes[:, own], reference)
            blend = torch.where(sure, clip.blends[:, t], 1.0)[..., None]
            seeds = followed + blend * (boxes[:, theirs] - followed)
            matched = self.admit(proposals.active[:, own], decoded, tracks)
            kept = tracks._replace(
                boxes=followed, states=decoded.states[:, own], queries=decoded.queries
            )
            seeded = TrackQueries(
                matched,
                seeds,
                tracks.spreads,
                decoded.states[:, theirs],
                torch.zeros_like(decoded.queries),
                self.network.seed(features.match, seeds),
                decoded.embeddings[:, theirs],
            )
            tracks = TrackQueries(
                *(
                    torch.where(matched.reshape(*matched.shape, *[1] * (new.ndim - 2)), new, old)
                    for new, old in zip(seeded, kept, strict=True)
                )
            )
        stacked = Decoded(*(torch.stack(parts, 1) for parts in zip(*steps, strict=True)))
        return Rollout(stacked, torch.stack(actives, 1), torch.stack(references, 1))

    def _empty_slots(self, clip: Clip) -> TrackQueries:
        sizes, boxes = self.network.architecture, clip.boxes[:, 0]
        shapes = (
            [sizes.query_size],
            [sizes.query_size],
            [CELLS, sizes.match_channels],
            [sizes.embedding_size],
        )
        vectors = (boxes.new_zeros(*boxes.shape[:2], *shape) for shape in shapes)
        return TrackQueries(boxes[..., 0] > torch.inf, boxes, clip.spreads[:, 0], *vectors)
