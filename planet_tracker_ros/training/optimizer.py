"""One optimisation step, on a learning-rate schedule fitted to the time allowed."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

WARM_UP = 0.03  # share of the schedule
EAGER_STEPS = 3  # CUDA needs a few ordinary steps before it can record one


class Optimizer:
    """`objective(batch)` returns named figures, of which "loss" is minimised.

    Every shape is static, so on a GPU the whole step is recorded once and replayed.
    """

    def __init__(self, objective: nn.Module, learning_rate: float, device: torch.device) -> None:
        self.objective, self.peak_rate, self.device = objective.to(device), learning_rate, device
        self.parameters = [p for p in objective.parameters() if p.requires_grad]
        self.rate = torch.tensor(learning_rate, device=device)
        groups = [
            {"params": [p for p in self.parameters if p.ndim > 1], "weight_decay": 0.02},
            {"params": [p for p in self.parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.adam = torch.optim.AdamW(
            groups, self.rate, betas=(0.9, 0.98), fused=True, capturable=device.type == "cuda"
        )
        self.steps = 0

    def step(self, batch: Any, progress: float) -> dict[str, Tensor]:
        """Learn from a named tuple of tensors, at `progress` from 0 to 1."""
        self.rate.fill_(
            self.peak_rate * max(0.01, min(progress / WARM_UP, 1, (1 - progress) / 0.7))
        )
        self.steps += 1
        if self.device.type != "cuda":
            return self._learn(batch)
        if self.steps == 1:
            self.batch = type(batch)(*(part.to(self.device) for part in batch))
            self.stream, self.graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            self._upload(batch)
            if self.steps <= EAGER_STEPS:
                self.figures = self._learn(self.batch)
            else:
                if self.steps == EAGER_STEPS + 1:
                    with torch.cuda.graph(
                        self.graph, stream=self.stream, capture_error_mode="thread_local"
                    ):
                        self.figures = self._learn(self.batch)
                self.graph.replay()
        torch.cuda.current_stream().wait_stream(self.stream)
        return self.figures

    def _upload(self, batch: Sequence[Tensor]) -> None:
        for target, source in zip(self.batch, batch, strict=True):
            target.copy_(source, non_blocking=True)

    def _learn(self, batch: Any) -> dict[str, Tensor]:
        self.adam.zero_grad()
        figures = self.objective(batch)
        figures["loss"].backward()
        nn.utils.clip_grad_norm_(self.parameters, 2.0)
        self.adam.step()
        return {name: figure.detach() for name, figure in figures.items()}
