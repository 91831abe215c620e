"""FENet: a light backbone and neck in place of a transformer encoder (DecoderTracker 3.1.2)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.architecture import Architecture


def convolution(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def upsample(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0)


class C2m(nn.Module):
    """Splits the channels, runs one half through residual bottlenecks, and merges every step."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1) -> None:
        super().__init__()
        half = outputs // 2
        self.bypass, self.entry = convolution(inputs, half), convolution(inputs, half)
        self.bottlenecks = nn.ModuleList(
            nn.Sequential(convolution(half, half, 3), convolution(half, half, 3))
            for _ in range(depth)
        )
        self.merge = convolution((2 + depth) * half, outputs)

    def forward(self, features: Tensor) -> Tensor:
        steps = [self.bypass(features), self.entry(features)]
        for bottleneck in self.bottlenecks:
            steps.append(steps[-1] + bottleneck(steps[-1]))
        return self.merge(torch.cat(steps, dim=1))


class SPPF(nn.Module):
    """Widens the receptive field with a chain of max pools."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.entry = convolution(channels, channels // 2)
        self.merge = convolution(2 * channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        steps = [self.entry(features)]
        for _ in range(3):
            steps.append(F.max_pool2d(steps[-1], 5, stride=1, padding=2))
        return self.merge(torch.cat(steps, dim=1))


class FENet(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        c2, c4, c8, c16, c32 = (architecture.width * factor for factor in (1, 2, 4, 8, 12))
        self.down4 = nn.Sequential(
            convolution(3, c2, 3, 2), convolution(c2, c4, 3, 2), convolution(c4, c4, 3)
        )
        self.down8 = nn.Sequential(convolution(c4, c8, 3, 2), C2m(c8, c8, 2))
        self.down16 = nn.Sequential(convolution(c8, c16, 3, 2), C2m(c16, c16, 2))
        self.down32 = nn.Sequential(convolution(c16, c32, 3, 2), C2m(c32, c32), SPPF(c32))
        self.up16, self.up8 = C2m(c32 + c16, c16), C2m(c16 + c8, c8)
        self.levels = nn.ModuleList(
            nn.Conv2d(channels, architecture.feature_channels, 1) for channels in (c8, c16, c32)
        )
        self.context = convolution(c8, c4)
        self.match = nn.Conv2d(2 * c4, architecture.match_channels, 1)
        self.appearance = nn.Conv2d(2 * c8, architecture.appearance_channels, 1)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """An RGB image [B, 3, H, W] in 0..255 to three kinds of map.

        They are for matching (stride 4), for appearance (8), and for the decoder (8, 16, 32).
        """
        x4 = self.down4(image / 64 - 1.8)
        x8 = self.down8(x4)
        x16 = self.down16(x8)
        x32 = self.down32(x16)
        y16 = self.up16(torch.cat([upsample(x32), x16], dim=1))
        y8 = self.up8(torch.cat([upsample(y16), x8], dim=1))
        return (
            self.match(torch.cat([upsample(self.context(y8)), x4], dim=1)),
            self.appearance(torch.cat([y8, x8], dim=1)),
            [project(level) for project, level in zip(self.levels, (y8, y16, x32), strict=True)],
        )
