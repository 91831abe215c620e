"""Distils a hub model's patch features into FENet, which few stills could not teach alone."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.training.recipe import Recipe


class Distillation(nn.Module):
    mean: Tensor

    def __init__(self, name: str, channels: int) -> None:
        from transformers import AutoModel

        super().__init__()
        self.teacher = AutoModel.from_pretrained(name, dtype=torch.float32).requires_grad_(False)
        width = self.teacher.config.hidden_size
        self.project = nn.Sequential(
            nn.Conv2d(2 * channels, 256, 1), nn.ReLU(), nn.Conv2d(256, width, 1)
        )
        self.register_buffer("mean", torch.tensor([123.7, 116.3, 103.5])[:, None, None])

    def forward(self, images: Tensor, fine: Tensor, middle: Tensor) -> Tensor:
        """Images [B, H, W, 3] and FENet's maps at strides 8 and 16 to a cosine distance."""
        (rows, columns), patch = middle.shape[2:], self.teacher.config.patch_size
        with torch.no_grad():
            pixels = (images.permute(0, 3, 1, 2) - self.mean) / 57.6
            pixels = F.interpolate(pixels, (rows * patch, columns * patch), mode="bilinear")
            target = self.teacher.eval()(pixels).last_hidden_state[:, -rows * columns :]
        guess = (
            self.project(torch.cat([F.avg_pool2d(fine, 2), middle], 1)).flatten(2).transpose(1, 2)
        )
        return 1 - F.cosine_similarity(guess.float(), target.float(), dim=-1).mean()


def distillation_for(recipe: Recipe, network: TrackerNetwork) -> Distillation | None:
    channels = network.architecture.feature_channels
    return Distillation(recipe.teacher, channels) if recipe.teacher else None
