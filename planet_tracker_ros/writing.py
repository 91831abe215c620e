"""The one rule for writing.

Nothing is replaced or removed unless an earlier run of ours made it and the user asked, and an
input never is. A run records the digest of each output, so a file that was changed is the user's.
"""

import hashlib
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

from planet_tracker_ros.errors import TrackerError


def check_outputs(
    targets: Iterable[Path],
    *,
    inputs: Iterable[Path] = (),
    ours: Collection[Path] = (),
    asked: bool = False,
) -> None:
    """Raise unless each target is free, or is one of `ours` that the user `asked` to replace."""
    taken = [target for target in targets if target.exists() or target.is_symlink()]
    protect_inputs(taken, inputs)
    for target in taken:
        if target not in ours:
            raise TrackerError(
                f"{target} is in the way, and is not as an earlier run left it: "
                "move it, or choose another --out"
            )
    if taken and not asked:
        raise TrackerError(
            f"{taken[0].parent} already holds results: give --overwrite, or another --out"
        )


def check_empty(folder: Path) -> None:
    """For an output that is a whole folder."""
    if folder.exists():
        check_outputs(sorted(folder.iterdir()))


def protect_inputs(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise if a target is an input or holds one, under any name that links give it."""
    held = {_inode(file): target for target in targets for file in _files_in(target)}
    for file in inputs if held else ():
        if file.exists() and (target := held.get(_inode(file))):
            raise TrackerError(
                f"the input {file} would be lost with the output {target}: choose another --out"
            )


def digest_of(path: Path) -> str:
    """Of a file's content, or of the names and contents in a folder."""
    digest = hashlib.sha256()
    for file in _files_in(path):
        if file != path:
            digest.update(bytes(file.relative_to(path)))
        with file.open("rb") as content:
            for block in iter(partial(content.read, 1 << 20), b""):
                digest.update(block)
    return digest.hexdigest()


def is_unchanged(path: Path, digest: str) -> bool:
    """Whether an output is still what a run recorded. No run makes links."""
    return path.exists() and not path.is_symlink() and digest_of(path) == digest


def _files_in(path: Path) -> list[Path]:
    return [file for file in (path, *sorted(path.rglob("*"))) if file.is_file()]


def _inode(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino
