"""One optimisation step."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from planet_tracker_ros.training.state import part_of
from planet_tracker_ros.training.team import Team

EAGER_STEPS = 3  # CUDA needs a few ordinary steps before it can record one


class Optimizer:
    """`objective(batch)` returns named figures, of which "loss" is minimised.

    If it says that it is `static`, then on one GPU the whole step is recorded once and replayed.
    """

    def __init__(self, objective: nn.Module, learning_rate: float, team: Team) -> None:
        self.objective = objective.to(team.device)
        self.peak_rate = learning_rate
        self.device = team.device
        self.recorded = (
            self.device.type == "cuda" and team.size == 1 and getattr(objective, "static", False)
        )
        self.forward: nn.Module = objective
        if team.size > 1:
            self.forward = nn.parallel.DistributedDataParallel(
                objective, find_unused_parameters=True
            )
        parameters = [p for p in objective.parameters() if p.requires_grad]
        self.parameters = sorted(parameters, key=lambda p: p.ndim <= 1)  # in Adam's order
        self.rate = torch.tensor(learning_rate, device=self.device)
        groups = [
            {"params": [p for p in parameters if p.ndim > 1], "weight_decay": 0.02},
            {"params": [p for p in parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.adam = torch.optim.AdamW(
            groups, self.rate, betas=(0.9, 0.98), fused=True, capturable=self.recorded
        )
        self.steps = 0

    def tensors(self) -> dict[str, Tensor]:
        moments = self.adam.state_dict()["state"]
        return {f"objective.{name}": part for name, part in self.objective.state_dict().items()} | {
            f"adam.{index}.{name}": part
            for index, parts in moments.items()
            for name, part in parts.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        self.objective.load_state_dict(part_of(tensors, "objective."))
        for index, parameter in enumerate(self.parameters):
            for name, part in part_of(tensors, f"adam.{index}.").items():
                like = parameter if part.ndim == parameter.ndim else self.rate
                self.adam.state[parameter][name] = torch.empty_like(like).copy_(part)

    def step(self, batch: Any, share: float) -> dict[str, Tensor]:
        """Learn from a named tuple of tensors, at a `share` of the peak rate."""
        self.rate.fill_(self.peak_rate * share)
        self.steps += 1
        if not self.recorded:
            return self._learn(tree_map_only(Tensor, lambda part: part.to(self.device), batch))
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
        figures = self.forward(batch)
        figures["loss"].backward()
        nn.utils.clip_grad_norm_(self.parameters, 2.0)
        self.adam.step()
        return {name: figure.detach() for name, figure in figures.items()}
