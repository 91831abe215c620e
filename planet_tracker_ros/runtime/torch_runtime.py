"""Runs graphs in PyTorch: eagerly on the CPU, and as CUDA graphs on a GPU."""

from collections.abc import Sequence
from typing import Any

import torch

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.runtime.cuda_graph import CapturedProgram
from planet_tracker_ros.runtime.export import ONE_AT_A_TIME
from planet_tracker_ros.runtime.graph import Graph, Program, Runtime


class TorchRuntime(Runtime):
    name = "torch"

    def __init__(self, device: str, precision: str = "auto") -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise TrackerError(f"PyTorch {torch.__version__} finds no CUDA device")
        self.device, self.replays = device, device == "cuda"
        self._take_precision(precision, ["fp16", "fp32"] if self.replays else ["fp32"])
        self.halves = self.precision == "fp16"

    def load(self, graph: Graph) -> Program:
        with ONE_AT_A_TIME:
            module = graph.build().to(self.device)
            if self.replays:
                return CapturedProgram(module, graph, self.device)

        @torch.inference_mode()
        def run(*inputs: Any) -> Sequence[Any]:
            outputs = module(*(torch.as_tensor(part, device=self.device) for part in inputs))
            return [
                *outputs[: graph.resident],
                *(o.cpu().numpy() for o in outputs[graph.resident :]),
            ]

        return run
