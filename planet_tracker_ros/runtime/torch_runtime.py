"""Runs graphs in PyTorch, on the CPU or a GPU."""

from collections.abc import Sequence
from typing import Any

import torch

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.graph import Graph, Program


class TorchRuntime:
    name = "torch"

    def __init__(self, device: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise TrackerError(f"PyTorch {torch.__version__} finds no CUDA device")
        self.device = device

    def load(self, graph: Graph) -> Program:
        module = graph.build().to(self.device)

        @torch.inference_mode()
        def run(*inputs: Any) -> Sequence[Any]:
            outputs = module(*(torch.as_tensor(part, device=self.device) for part in inputs))
            return outputs if graph.resident else [part.cpu().numpy() for part in outputs]

        return run

    def fetch(self, resident: Any) -> Any:
        return resident.cpu().numpy()
