"""The whole network, as the steps of one frame: encode, decode, identify and seed."""

import torch
from torch import Tensor, nn

from planet_tracker_ros.network.anchors import AnchorHead
from planet_tracker_ros.network.appearance import AppearanceHead
from planet_tracker_ros.network.architecture import CELLS, Architecture
from planet_tracker_ros.network.box_ops import clip_to_image
from planet_tracker_ros.network.decoder import Decoder
from planet_tracker_ros.network.features import Features
from planet_tracker_ros.network.fenet import FENet
from planet_tracker_ros.network.id_decoder import IdentityDecoder
from planet_tracker_ros.network.layers import mlp, residual_head, scrub, unit_length
from planet_tracker_ros.network.lifting import FeatureLifting
from planet_tracker_ros.network.localization import AnchoredLocalization, DirectLocalization
from planet_tracker_ros.network.records import Decoded, DetectQueries, TrackQueries
from planet_tracker_ros.network.sampling import cell_offsets, sample, sample_pyramid, stack_pyramid
from planet_tracker_ros.network.tan import TrackAssociationNetwork


class TrackerNetwork(nn.Module):
    offsets: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture, size = architecture, architecture.query_size
        self.register_buffer("offsets", cell_offsets(), persistent=False)
        self.fenet = FENet(architecture)
        self.lifting = FeatureLifting(architecture)
        self.tan = TrackAssociationNetwork(architecture)
        self.spread_embedding = mlp(1, size // 4, size)
        self.detect_query = nn.Sequential(
            mlp(architecture.feature_channels + 1, size, size), nn.LayerNorm(size)
        )
        self.decoder = Decoder(architecture)
        self.appearance = AppearanceHead(architecture)
        localization = AnchoredLocalization if architecture.anchored else DirectLocalization
        self.localization = localization(architecture)
        self.visibility = mlp(size + CELLS + 1, size, 1)
        self.confidence = residual_head(size, size, 1)
        self.identify = IdentityDecoder(architecture)
        self.anchors = AnchorHead(architecture) if architecture.classes else None

    def encode(self, image: Tensor, geometry: Tensor) -> tuple[Tensor, ...]:
        """An RGB image [B, H, W, 3] and its described point map to the maps of `Features`.

        With classes, the anchors follow. They see no geometry, which training may have lacked.
        """
        # TensorRT does nothing with uint8 but cast it.
        match, appearance, levels = self.fenet(image.float().permute(0, 3, 1, 2))
        maps = stack_pyramid(match), stack_pyramid(appearance), *self.lifting(levels, geometry)
        return (*maps, self.anchors(levels[0])) if self.anchors else maps

    def seed(self, match: Tensor, boxes: Tensor) -> Tensor:
        """The templates [B, Q, CELLS, C] of boxes [B, Q, 4]."""
        return unit_length(sample_pyramid(match, boxes, self.offsets))

    def decode(
        self,
        features: Features,
        optics: Tensor,
        tracks: TrackQueries,
        proposals: DetectQueries | None,
    ) -> Decoded:
        """Follow the slots' objects and, on a frame with proposals, examine those too."""
        active, slots = tracks.active, tracks.active.shape[1]
        tracks = scrub(tracks)
        track_queries = self.tan(tracks.states, tracks.queries, active)
        queries = track_queries + self.spread_embedding(tracks.spreads[..., None].log())
        boxes = tracks.boxes
        if proposals is not None:
            _, seeds, scores = scrub(proposals)
            content = sample(features.middle, seeds[:, :, None, :2])[:, :, 0]
            detect_queries = self.detect_query(torch.cat([content, scores[..., None]], dim=-1))
            queries, boxes = torch.cat([queries, detect_queries], 1), torch.cat([boxes, seeds], 1)
            active = torch.cat([active, proposals.active], 1)

        states, refined = self.decoder(queries, boxes, active, tracks.templates, features)
        boxes = refined[-1].detach()
        in_view = clip_to_image(boxes)
        embeddings, cells = self.appearance(features.appearance, in_view)
        centres = self.localization(states, in_view, cells, features.geometry, optics)

        fit = (self.seed(features.match, boxes[:, :slots]) * tracks.templates).sum(-1)
        likeness = (embeddings[:, :slots] * tracks.embeddings).sum(-1, keepdim=True).detach()
        logits = self.visibility(torch.cat([states[:, :slots], fit, 4 * likeness], dim=-1))[..., 0]
        if proposals is not None:
            logits = torch.cat([logits, scores + self.confidence(states[:, slots:])[..., 0]], 1)
        return Decoded(torch.stack(refined, 2), logits, centres, embeddings, states, track_queries)
