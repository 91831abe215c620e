"""A PyTorch module as a CUDA graph, between pinned buffers."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from planet_tracker_ros.errors import first_line
from planet_tracker_ros.runtime.graph import Graph
from planet_tracker_ros.runtime.tracing import traced

ALIGNMENT = 256  # bytes
WARM_UPS = 3
logger = logging.getLogger(__name__)


class CapturedProgram:
    """Its inputs go up in one block. It writes to none of them, so warm-up runs spoil nothing."""

    def __init__(self, module: nn.Module, graph: Graph, device: str) -> None:
        self.pinned = device == "cuda"
        blanks = [torch.from_numpy(np.zeros(*entry)) for entry in graph.inputs]
        sizes = [-(-blank.nbytes // ALIGNMENT) * ALIGNMENT for blank in blanks]
        self.staging = torch.zeros(sum(sizes), dtype=torch.uint8, pin_memory=self.pinned)
        self.block = self.staging.to(device, copy=True)
        self.staged = [view.numpy() for view in _views(self.staging, sizes, blanks)]
        self.inputs = _views(self.block, sizes, blanks)
        self.module = (
            _traced_if_possible(module, self.inputs, graph.name) if graph.uses_host else module
        )
        with torch.no_grad():
            self.outputs = [torch.empty_like(part) for part in self.module(*self.inputs)]
        self.resident = self.outputs[: graph.resident]
        self.outputs[graph.resident :] = self.fetched = [
            torch.empty(part.shape, dtype=part.dtype, pin_memory=self.pinned)
            for part in self.outputs[graph.resident :]
        ]
        self.replay = capture(self._run, graph.name) if self.pinned else self._run

    def __call__(self, *inputs: Any) -> Sequence[Any]:
        for staged, part in zip(self.staged, inputs, strict=True):
            if isinstance(part, np.ndarray):
                staged[...] = part
        self.block.copy_(self.staging, non_blocking=True)
        for fixed, part in zip(self.inputs, inputs, strict=True):
            if isinstance(part, Tensor):
                fixed.copy_(part)
        self.replay()
        if self.pinned:
            torch.cuda.current_stream().synchronize()
        return [*self.resident, *(part.numpy().copy() for part in self.fetched)]

    @torch.no_grad()
    def _run(self) -> None:
        for fixed, part in zip(self.outputs, self.module(*self.inputs), strict=True):
            fixed.copy_(part.contiguous(), non_blocking=True)


def capture(run: Callable[[], None], name: str) -> Callable[[], None]:
    """A hub's model may read a tensor on the host as it runs. Such a one stays as it is."""
    stream, captured = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    try:
        with torch.cuda.stream(stream):
            for _ in range(WARM_UPS):
                run()
            with torch.cuda.graph(captured, stream=stream, capture_error_mode="thread_local"):
                run()
    except RuntimeError as error:
        logger.warning("%s runs without a CUDA graph: %s", name, first_line(error))
        return run
    return captured.replay


def _traced_if_possible(module: nn.Module, inputs: list[Tensor], name: str) -> nn.Module:
    try:
        return traced(module, inputs)
    except Exception as error:  # torch.export's errors have no common base
        logger.warning("%s cannot be traced: %s", name, first_line(error))
        return module


def _views(block: Tensor, sizes: list[int], blanks: list[Tensor]) -> list[Tensor]:
    pairs = zip(block.split(sizes), blanks, strict=True)
    return [part[: blank.nbytes].view(blank.dtype).view(blank.shape) for part, blank in pairs]
