"""Where files are kept, and writing them so that nobody ever reads half of one."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write. It becomes `target` only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as folder:
        draft = Path(folder) / target.name
        yield draft
        os.replace(draft, target)


def shipped_file(name: str) -> Path:
    """A file from the top of the repository, which an installation keeps under share/."""
    above = Path(__file__).resolve().parents
    places = [above[1], *(folder / "share" / "planet_tracker_ros" for folder in above)]
    return next((place / name for place in places if (place / name).exists()), above[1] / name)


def numeric_order(path: Path) -> list[int | str]:
    """A key that sorts 2.png before 10.png."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]
