"""The steps as a GPU runs them: a whole frame in one graph, and one table to copy back."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.geometry.point_map import POINT_MAP_STRIDE, Ranging
from planet_tracker_ros.geometry.resizing import resizing_steps
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.network.records import MAPS, Decoded, Vectors
from planet_tracker_ros.network.steps import Step

RAW, ENCODED = 1 + len(Ranging._fields), 1 + len(MAPS)  # how many tensors a frame is


class DeviceStep(nn.Module):
    """In each step's outputs, the last is for the host and the others stay on the device."""

    def __init__(self, network: TrackerNetwork, name: str) -> None:
        super().__init__()
        self.steps, self.name = Step(network, name), name
        self.eval()

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self, self.name)(*inputs))

    def encode(self, image: Tensor, *ranging: Tensor) -> tuple[Tensor, ...]:
        """The camera's own image and a `Ranging` to the point map, the maps and any anchors."""
        points = Ranging(*(part[0] for part in ranging)).point_map(torch)[None]
        height, width = (POINT_MAP_STRIDE * side for side in points.shape[2:])
        return points, *self.steps.encode(resized(image, (width, height)), points)

    def decode(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """A frame, raw or encoded, then the optics and the queries."""
        if inputs[0].dtype == torch.uint8:
            inputs = (*self.encode(*inputs[:RAW])[:ENCODED], *inputs[RAW:])
        points, *maps = inputs[:ENCODED]
        decoded = Decoded(
            *self.steps.decode(points, inputs[ENCODED], *maps, *inputs[ENCODED + 1 :])
        )
        boxes, logits, centres, embeddings, states, queries = decoded
        table = torch.cat([boxes[:, :, -1], logits[..., None], centres, embeddings], -1)
        return states[:, : queries.shape[1]], queries, maps[0], states, embeddings, table

    follow = decode

    def identify(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        logits, boxes = self.steps.identify(*inputs)
        return (torch.cat([logits, boxes.flatten(2)], -1),)

    def seed(self, boxes: Tensor, sources: Tensor, match: Tensor, *rest: Tensor) -> list[Tensor]:
        """`rest` is the decoder's states and embeddings, then the slots' vectors. All stay."""
        states, embeddings = (part[0].index_select(0, sources[0].long()) for part in rest[:2])
        templates, fresh = self.steps.network.seed(match, boxes)[0], sources[0] >= sources.shape[1]
        vectors = Vectors(*(part[0] for part in rest[2:]))
        seeded = vectors.seeded(fresh, states, templates, embeddings, torch)
        return [part[None] for part in seeded]


class Resizing(nn.Module):
    """Gives a network that takes one image the camera's own."""

    def __init__(self, network: nn.Module, size: tuple[int, int]) -> None:
        super().__init__()
        self.network, self.size = network, size
        self.eval()

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        return self.network(resized(image, self.size))


def resized(image: Tensor, size: tuple[int, int]) -> Tensor:
    """[B, H, W, 3], as `geometry.resizing.resize` does it, but without rounding."""
    planes = image.float().permute(0, 3, 1, 2)
    for width, height in resizing_steps((image.shape[2], image.shape[1]), size):
        planes = F.interpolate(planes, (height, width), mode="bilinear")
    return planes.permute(0, 2, 3, 1)
