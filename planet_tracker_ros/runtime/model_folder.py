"""A model as ONNX files with fixed shapes, which run without PyTorch."""

from dataclasses import dataclass
from pathlib import Path

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.network.checkpoint import architecture_in, naming_damage, read_architecture
from planet_tracker_ros.text_files import read_json

MANIFEST = "model.json"
GRAPHS = ("encode", "follow", "decode", "identify", "seed")
FIXED = ("max_tracks", "memory_size")  # the settings that give shapes


@dataclass(frozen=True)
class Model:
    """A checkpoint, or an exported folder and what that fixes."""

    path: Path
    architecture: Architecture
    size: tuple[int, int] | None = None
    fixed: dict[str, int] | None = None

    def graph_file(self, name: str) -> Path | None:
        return self.path / f"{name}.onnx" if self.fixed else None


def read_model(path: Path) -> Model:
    if not path.is_dir():
        return Model(path, read_architecture(path))
    if (path / "model.safetensors").is_file() and not (path / MANIFEST).exists():
        return read_model(path / "model.safetensors")
    manifest = read_json(path / MANIFEST)
    for name in GRAPHS:
        if not (path / f"{name}.onnx").is_file():
            raise TrackerError(f"the model {path} has no {name}.onnx")
    with naming_damage(path / MANIFEST):
        fixed, size = (
            {name: int(manifest[name]) for name in FIXED},
            (manifest["width"], manifest["height"]),
        )
        return Model(path, architecture_in(manifest, path), size, fixed)
