"""TAN: turns the last frame's decoder states into this frame's track queries."""

from torch import Tensor, nn

from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.attention import SelfAttention, attention_mask
from planet_tracker_ros.network.layers import mlp


class TrackAssociationNetwork(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        size = architecture.query_size
        self.attention = SelfAttention(size, architecture.heads)
        self.feed_forward = mlp(size, size, size)
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(2))

    def forward(self, states: Tensor, queries: Tensor, active: Tensor) -> Tensor:
        """States and the queries that gave them, both [B, slots, D], to new queries."""
        states = self.norms[0](states + self.attention(states, queries, attention_mask(active)))
        return self.norms[1](queries + self.feed_forward(states))
