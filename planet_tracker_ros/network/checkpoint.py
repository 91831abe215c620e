"""Checkpoints: fp16 safetensors, whose header has the format version, architecture and classes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    header = header_of(network.architecture) | {"sha256": _digest(save(tensors))}
    with atomic_path(path) as draft:
        draft.write_bytes(save(tensors, header))


def header_of(architecture: Architecture) -> dict[str, str]:
    sizes = asdict(architecture)
    classes = json.dumps(sizes.pop("classes"))
    return {
        "format_version": str(FORMAT_VERSION),
        "architecture": json.dumps(sizes),
        "class_names": classes,
    }


def architecture_in(header: Mapping[str, Any], path: Path) -> Architecture:
    with naming_damage(path):
        if int(header["format_version"]) > FORMAT_VERSION:
            raise TrackerError(
                f"the model {path} has format {header['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}: upgrade planet_tracker_ros"
            )
        sizes, classes = (
            json.loads(header["architecture"]),
            json.loads(header.get("class_names", "[]")),
        )
        return Architecture(
            **{**sizes, "reaches": tuple(sizes["reaches"]), "classes": tuple(classes)}
        )


def read_architecture(path: Path) -> Architecture:
    if not path.is_file():
        raise TrackerError(f"the model {path} does not exist")
    with naming_damage(path), safe_open(path, "numpy") as file:
        header = file.metadata() or {}
        architecture = architecture_in(header, path)
        if "sha256" in header and header["sha256"] != _digest(path.read_bytes()):
            raise ValueError
        return architecture


def load_checkpoint(path: Path) -> TrackerNetwork:
    from safetensors.torch import load_file

    from planet_tracker_ros.network.model import TrackerNetwork

    network = TrackerNetwork(read_architecture(path))
    with naming_damage(path):
        network.load_state_dict(load_file(path))
    return network.eval()


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise TrackerError(f"{path} is damaged or is not a tracker checkpoint") from error


def _digest(file: bytes) -> str:
    """Of the tensors, which follow the header and its length."""
    return hashlib.sha256(file[8 + int.from_bytes(file[:8], "little") :]).hexdigest()
