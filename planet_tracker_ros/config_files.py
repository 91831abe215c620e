"""Presets and recipes, which a user names or gives as a file."""

from pathlib import Path

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import shipped_file


def shipped_configs(kind: str) -> dict[str, Path]:
    """By name. `kind` is "preset" or "recipe"."""
    paths = {path.stem: path for path in shipped_file(f"config/{kind}s").glob("*.yaml")}
    return dict(sorted(paths.items()))


def config_file(kind: str, name: str) -> Path:
    shipped = shipped_configs(kind)
    path = shipped.get(name) or Path(name).expanduser()
    if not path.is_file():
        raise TrackerError(f"the {kind} {name} is no file, nor one of {', '.join(shipped)}")
    return path
