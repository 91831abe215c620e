"""The encoder's own proposals: each cell of FENet's finest level gives classes and a box.

The best of them become the detect queries (DecoderTracker 3.1.4).
"""

from torch import Tensor, nn

from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.fenet import convolution

RARE = -4.0  # the logit that every class starts with


class AnchorHead(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        channels = architecture.feature_channels
        self.mix = convolution(channels, channels, 3)
        self.guess = nn.Conv2d(channels, 4 + len(architecture.classes), 1)
        assert self.guess.bias is not None
        self.guess.bias.data[:4], self.guess.bias.data[4:] = 0, RARE

    def forward(self, level: Tensor) -> Tensor:
        """[B, 4 + classes, h, w]: a box as `anchor_boxes` reads it, then the classes' logits."""
        return self.guess(self.mix(level))
