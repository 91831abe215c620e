"""The ID decoder: is each sighting a remembered identity, a new object or a false box? (Planet 3.5)

Planet learns a vector for each identity label. Here the attention over identities runs on relative
evidence instead, which generated scenes can teach.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network import evidence
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.attention import MASKED
from planet_tracker_ros.network.layers import mlp, scrub, unit_length
from planet_tracker_ros.network.records import Memories, Sightings, Verdict

LIKENESSES = 6
OTHER_CLASS = -3.0  # a penalty, not a ban: detectors waver between car and truck
BOX_SOURCES = 4


class Recall(nn.Module):
    """Attends over each identity's entries in the dual-resolution memory."""

    def __init__(self) -> None:
        super().__init__()
        self.age_bias = mlp(1, 8, 2)

    def forward(self, sightings: Sightings, memories: Memories) -> Tensor:
        """How alike each pair looks, and how alike things look in this scene: [B, P, I, 6]."""
        entries, seen = memories.embeddings, sightings.embeddings
        bias = self.age_bias((memories.ages.clamp(min=0)[..., None] + 0.2).log())
        bias = bias + torch.where(memories.ages < 0, MASKED, 0.0)[..., None]
        similarity = (seen @ entries.flatten(1, 2).transpose(1, 2)).unflatten(
            2, (entries.shape[1], -1)
        )
        best = ((12 * similarity + bias[:, None, ..., 0]).softmax(-1) * similarity).sum(-1)
        mean = (bias[:, :, None, :, 1].softmax(-1) @ entries)[:, :, 0]
        typical = seen @ unit_length(mean).transpose(1, 2)
        steadiness = (mean * mean).sum(-1)[:, None].expand_as(best)

        pairs = (sightings.active[:, :, None] & memories.active[:, None]).to(best.dtype)
        usual = (best * pairs).sum((1, 2), keepdim=True) / (pairs.sum((1, 2), keepdim=True) + 1)
        leads = [best - (best * pairs).amax(axis, keepdim=True) for axis in (1, 2)]
        return 3 * torch.stack(
            [best - 0.6, typical - 0.6, steadiness - 0.8, best - usual, *leads], -1
        )


class Contest(nn.Module):
    """Lets each pair see its rivals: other identities for its sighting, and the reverse."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.rate = nn.Linear(size, 1)
        self.row, self.column = nn.Linear(size, size), nn.Linear(size, size)
        self.shares, self.update = nn.Linear(2, size), mlp(size, size, size)

    def forward(self, pairs: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        """Return the pairs [B, P, I, H] and a summary of each sighting's row [B, P, H]."""
        logits = 3 * self.rate(pairs)[..., 0] + bias
        # The padding is the choice of nobody.
        by_row = F.pad(logits, (0, 1)).softmax(2)[:, :, :-1]
        by_column = F.pad(logits, (0, 0, 0, 1)).softmax(1)[:, :-1]
        row, column = (by_row[..., None] * pairs).sum(2), (by_column[..., None] * pairs).sum(1)
        rivals = self.row(row)[:, :, None] + self.column(column)[:, None]
        rivals = rivals + self.shares(torch.stack([by_row, by_column], -1))
        return pairs + self.update(pairs + rivals), row


class IdentityDecoder(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        size = architecture.pair_size
        self.recall = Recall()
        self.sighting = mlp(evidence.SIGHTING_CLUES, size, size)
        self.identity = mlp(evidence.IDENTITY_CLUES, size, size)
        self.pair = nn.Linear(evidence.PAIR_CLUES + LIKENESSES, size)
        self.mix = mlp(size, size, size)
        self.contests = nn.ModuleList(Contest(size) for _ in range(2))
        self.same, self.blend = nn.Linear(size, 1), nn.Linear(size, 2 * BOX_SOURCES)
        self.stranger = mlp(3 * size, size, 2)

    def forward(self, sightings: Sightings, memories: Memories) -> Verdict:
        sightings, memories = scrub(sightings), scrub(memories)
        bias = torch.where(
            sightings.labels[:, :, None] == memories.labels[:, None], 0.0, OTHER_CLASS
        )
        bias = torch.where(sightings.active[:, :, None] & memories.active[:, None], bias, MASKED)

        own = self.sighting(evidence.sighting_clues(sightings))
        clues = [evidence.pair_clues(sightings, memories), self.recall(sightings, memories)]
        pairs = self.pair(torch.cat(clues, -1)) + own[:, :, None]
        pairs = self.mix((pairs + self.identity(evidence.identity_clues(memories))[:, None]).relu())
        summaries = [own]
        for contest in self.contests:
            pairs, row = contest(pairs, bias)
            summaries.append(row)
        logits = [3 * self.same(pairs)[..., 0] + bias, self.stranger(torch.cat(summaries, -1))]
        return Verdict(torch.cat(logits, -1), self._fuse(pairs, sightings, memories))

    def _fuse(self, pairs: Tensor, sightings: Sightings, memories: Memories) -> Tensor:
        """Blend what the detector, the decoder, the track query and the filter say."""
        sources = [box[:, :, None] for box in (sightings.proposed, sightings.refined)]
        sources += [box[:, None] for box in (memories.followed, memories.expected)]
        shares = self.blend(pairs).unflatten(3, (BOX_SOURCES, 2)).softmax(3)
        shares = torch.cat([shares, shares], -1)  # a weight for each axis
        return (shares * torch.stack(torch.broadcast_tensors(*sources), 3)).sum(3)
