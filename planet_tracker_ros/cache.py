"""The cache of exports and compiled graphs: shared between processes, checked, and bounded."""

import ast
import fcntl
import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

MAX_BYTES = 2e9  # about four image shapes with the default detector
CHECKSUMS = "checksums.json"  # in each entry; its time is that of the entry's last use
# Nothing else in the folder is ever removed. The last two forms are those of release 0.1.
ENTRY_NAME = re.compile(r".+-[0-9a-f]{20}(\.onnx)?|openvino")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "planet_tracker"


def entry_name(kind: str, *causes: object) -> str:
    """`causes` are all that the entry's content depends on."""
    return f"{kind}-{hashlib.sha256(repr(causes).encode()).hexdigest()[:20]}"


def code_digest(sources: Iterable[Path]) -> str:
    """Of what Python files do, whatever their comments, docstrings and layout."""
    trees = [ast.parse(source.read_bytes()) for source in sources]
    for node in (node for tree in trees for node in ast.walk(tree)):
        documented = ast.Module | ast.ClassDef | ast.FunctionDef
        if isinstance(node, documented) and ast.get_docstring(node) is not None:
            del node.body[0]
    return hashlib.sha256("".join(map(ast.dump, trees)).encode()).hexdigest()


@contextmanager
def cache_entry(name: str) -> Iterator[Path]:
    """Yield a folder for this thread alone: just as a block that succeeded left it, or empty."""
    folder = cache_folder() / name
    with _locked(name, wait=True):
        if not _is_whole(folder):
            _remove(folder)
            folder.mkdir()
        before = _listing(folder)
        try:
            yield folder
        except BaseException:
            if _listing(folder) != before or not before:
                _remove(folder)
            raise
        if _listing(folder) != before or not before:
            (folder / CHECKSUMS).write_text(json.dumps(_checksums(folder)))
            _prune()
        with suppress(OSError):  # a cache that is read-only serves too
            os.utime(folder / CHECKSUMS)


@contextmanager
def _locked(name: str, wait: bool) -> Iterator[None]:
    """The lock's file stays, since another process may be waiting on it."""
    locks = cache_folder() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with open(locks / name, "a" if os.access(locks, os.W_OK) else "r") as file:
        fcntl.flock(file, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _is_whole(folder: Path) -> bool:
    try:
        return json.loads((folder / CHECKSUMS).read_bytes()) == _checksums(folder)
    except (OSError, ValueError):
        return False


def _checksums(folder: Path) -> dict[str, list[int]]:
    found = {}
    for path, (size, _) in _listing(folder).items():
        checksum = 0
        with path.open("rb") as file:
            for block in iter(partial(file.read, 1 << 20), b""):
                checksum = zlib.crc32(block, checksum)
        found[str(path.relative_to(folder))] = [size, checksum]
    return found


def _listing(entry: Path) -> dict[Path, tuple[int, int]]:
    """Each file's size and time."""
    files = (path for path in [entry, *entry.rglob("*")] if path.is_file())
    facts = ((path, path.stat()) for path in files if path.name != CHECKSUMS)
    return {path: (fact.st_size, fact.st_mtime_ns) for path, fact in facts}


def _prune() -> None:
    """Keep the entries that were used last, as many as fit, and any that is in use."""
    entries = []
    for entry in cache_folder().iterdir():
        with suppress(FileNotFoundError):  # another process is pruning too
            if ENTRY_NAME.fullmatch(entry.name):
                dated = entry / CHECKSUMS if (entry / CHECKSUMS).exists() else entry
                size = sum(size for size, _ in _listing(entry).values())
                entries.append((dated.stat().st_mtime_ns, size, entry))
    total = sum(size for _, size, _ in entries)
    for _, size, entry in sorted(entries):
        if total > MAX_BYTES:
            with suppress(BlockingIOError), _locked(entry.name, wait=False):
                _remove(entry)
                total -= size


def _remove(entry: Path) -> None:
    if entry.is_dir():
        shutil.rmtree(entry)
    else:
        entry.unlink(missing_ok=True)
