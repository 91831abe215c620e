"""Checkpoints: fp16 safetensors, with the format version and the architecture in the header."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import atomic_path
from planet_tracker_ros.network.architecture import Architecture

if TYPE_CHECKING:
    from planet_tracker_ros.network.model import TrackerNetwork

FORMAT_VERSION = 1


def save_checkpoint(network: TrackerNetwork, path: Path) -> None:
    from safetensors.torch import save

    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    header = {
        "format_version": str(FORMAT_VERSION),
        "architecture": json.dumps(asdict(network.architecture)),
    }
    with atomic_path(path) as draft:
        draft.write_bytes(save(tensors, header))


def read_architecture(path: Path) -> Architecture:
    if not path.is_file():
        raise TrackerError(f"the model {path} does not exist")
    with _naming_damage(path), safe_open(path, "numpy") as file:
        header = file.metadata() or {}
        if int(header["format_version"]) > FORMAT_VERSION:
            raise TrackerError(
                f"the model {path} has format {header['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}: upgrade planet_tracker_ros"
            )
        sizes = json.loads(header["architecture"])
        return Architecture(**{**sizes, "reaches": tuple(sizes["reaches"])})


def load_checkpoint(path: Path) -> TrackerNetwork:
    from safetensors.torch import load_file

    from planet_tracker_ros.network.model import TrackerNetwork

    network = TrackerNetwork(read_architecture(path))
    with _naming_damage(path):
        network.load_state_dict(load_file(path))
    return network.eval()


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise TrackerError(f"{path} is damaged or is not a tracker checkpoint") from error
