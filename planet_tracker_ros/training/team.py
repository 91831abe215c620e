"""The processes that train together under torchrun. Alone, there is one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
import torch.distributed as distributed

Value = TypeVar("Value")
PATIENCE = timedelta(days=1)  # the others wait while the first labels and validates


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1
    device: torch.device = torch.device("cpu")

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def leaders(self, value: Value) -> Value:
        """The first process's value. Every process must ask."""
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box, device=self.device)
        return box[0]


@contextmanager
def joined_team() -> Iterator[Team]:
    rank, size, local = (
        int(os.getenv(name, usual))
        for name, usual in (("RANK", 0), ("WORLD_SIZE", 1), ("LOCAL_RANK", 0))
    )
    device = torch.device("cuda", local) if torch.cuda.is_available() else torch.device("cpu")
    if device.type == "cuda":
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    if size > 1:
        distributed.init_process_group(
            "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE
        )
    try:
        yield Team(rank, size, device)
    finally:
        if size > 1:
            distributed.destroy_process_group()
