"""The network's steps as modules with flat inputs and outputs, which is what ONNX can hold."""

from torch import Tensor, nn

from planet_tracker_ros.network.features import Features
from planet_tracker_ros.network.lifting import describe_points
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.network.records import (
    MAPS,
    DetectQueries,
    Memories,
    Sightings,
    TrackQueries,
)


class Step(nn.Module):
    def __init__(self, network: TrackerNetwork, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name
        self.eval()

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self, self.name)(*inputs))

    def encode(self, image: Tensor, points: Tensor) -> tuple[Tensor, ...]:
        return self.network.encode(image, describe_points(points))

    def decode(self, points: Tensor, optics: Tensor, *rest: Tensor) -> tuple[Tensor, ...]:
        """`rest` is the maps, the track queries and, on a detector's frame, the detect queries."""
        start, end = len(MAPS), len(MAPS) + len(TrackQueries._fields)
        features = Features._make([*rest[:start], describe_points(points)])
        proposals = DetectQueries(*rest[end:]) if rest[end:] else None
        return self.network.decode(features, optics, TrackQueries(*rest[start:end]), proposals)

    follow = decode

    def identify(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        split = len(Sightings._fields)
        return self.network.identify(Sightings(*inputs[:split]), Memories(*inputs[split:]))

    def seed(self, match: Tensor, boxes: Tensor) -> tuple[Tensor, ...]:
        return (self.network.seed(match, boxes),)
