"""What an evaluation is asked to do."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.replay.inputs import Reading
from planet_tracker_ros.results.folder import Extras
from planet_tracker_ros.settings import Settings

OURS, MOST_VARIANTS = "planet_tracker", 256


@dataclass(frozen=True)
class Plan:
    out: Path
    variants: dict[str, Settings]  # runs of our tracker, by name
    given: dict[str, Path] = field(default_factory=dict)  # runs that exist already, by name
    settings: Settings = Settings()
    reading: Reading = Reading()
    extras: Extras = Extras()
    rules: str = "auto"
    tracks_topic: str = ""
    alone: bool = True  # whether the input is one sequence


def variants_of(settings: Settings, sweeps: Sequence[str]) -> dict[str, Settings]:
    """Every combination of values, from texts such as memory_stride=1,12."""
    axes = {}
    for sweep in sweeps:
        name, _, values = (part.strip() for part in sweep.partition("="))
        axes[name] = [value.strip() for value in values.split(",") if value.strip()]
        if not axes[name]:
            raise TrackerError(f"--sweep takes NAME=VALUE,VALUE,..., not {sweep!r}")
    if (count := math.prod(map(len, axes.values()))) > MOST_VARIANTS:
        raise TrackerError(f"a sweep of {count} combinations is over the limit of {MOST_VARIANTS}")
    changes = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    return {
        ",".join(map("=".join, change.items())) or OURS: settings.changed(change)
        for change in changes
    }


def named_paths(texts: Sequence[str], taken: Sequence[str]) -> dict[str, Path]:
    """From PATH or NAME=PATH."""
    found: dict[str, Path] = {}
    for text in texts:
        name, _, rest = ("", "", text) if Path(text).exists() else text.partition("=")
        path = Path(rest or text).expanduser().resolve()
        if not path.exists():
            raise TrackerError(f"{rest or text} does not exist")
        name = name or (path.parent.name if path.name == "tracks.txt" else path.stem)
        if name in found or name in taken:
            raise TrackerError(f"two runs are called {name}: give NAME=PATH")
        found[name] = path
    return found
