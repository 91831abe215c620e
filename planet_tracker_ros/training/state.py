"""All that a killed run needs to go on to the same result, in full precision."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.network.checkpoint import naming_damage

FORMAT_VERSION = 1


@dataclass
class Progress:
    request: Any  # what was asked for; only the same may resume
    steps: dict[str, int] = field(default_factory=dict)  # done, by fit
    planned: dict[str, int] = field(default_factory=dict)
    stages: dict[str, dict[str, float]] = field(default_factory=dict)  # finished, with their scores


def save_state(path: Path, progress: Progress, tensors: dict[str, Tensor]) -> None:
    header = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(asdict(progress))}
    copies = {name: tensor.detach().cpu().clone().contiguous() for name, tensor in tensors.items()}
    with atomic_path(path) as draft:
        draft.write_bytes(save(copies, header))


def load_state(path: Path) -> tuple[Progress, dict[str, Tensor]]:
    with naming_damage(path), safe_open(path, "pt") as file:
        if int(file.metadata()["format_version"]) > FORMAT_VERSION:
            raise TrackerError(f"{path} is from a newer release")
        return Progress(**json.loads(file.metadata()["progress"])), load_file(path)


def part_of(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): part for name, part in tensors.items() if name.startswith(prefix)
    }
