"""transformers models with their preprocessing inside, ready for export."""

import os
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForDepthEstimation, AutoModelForObjectDetection
from transformers.utils import logging as transformers_logging

from planet_tracker_ros.network.half import Halved

IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
# For each task: its loader, and the outputs that we use.
TASKS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "detector": (AutoModelForObjectDetection, ("pred_boxes", "logits")),
    "depth_model": (AutoModelForDepthEstimation, ("predicted_depth",)),
}


class HubNetwork(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, task: str, source: str, preprocessing: dict[str, Any], half: bool) -> None:
        super().__init__()
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        # Its checks of shapes read tensors on the host, which no export or CUDA graph can do.
        os.environ["TRANSFORMERS_DISABLE_TORCH_CHECK"] = "1"
        config = AutoConfig.from_pretrained(source)
        if getattr(config, "anchor_image_size", None):
            config.anchor_image_size = None  # such anchors fit one size, and stay on the CPU
        loader, self.outputs = TASKS[task]
        self.model = loader.from_pretrained(
            source, config=config, use_safetensors=True, dtype=torch.float32
        )
        if half:
            self.model = Halved(self.model)
        mean, deviation = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
        if preprocessing.get("do_normalize", True):
            mean = preprocessing.get("image_mean", IMAGENET_MEAN)
            deviation = preprocessing.get("image_std", IMAGENET_DEVIATION)
        self.register_buffer("mean", 255 * torch.tensor(mean)[:, None, None])
        self.register_buffer("deviation", 255 * torch.tensor(deviation)[:, None, None])
        self.eval()

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """An RGB image [1, H, W, 3] to boxes [1, Q, 4] and logits [1, Q, C], or depth [1, h, w]."""
        pixels = (image.float().permute(0, 3, 1, 2) - self.mean) / self.deviation
        outputs = self.model(pixel_values=pixels)
        return tuple(outputs[name] for name in self.outputs)
