"""Which files make up a bag. Its metadata.yaml is not needed, since a power loss leaves none."""

import re
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import zstandard

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import numeric_order
from planet_tracker_ros.text_files import read_yaml

STORAGE = re.compile(r"(?P<name>[^.].*?)(_\d+)?(?P<kind>\.mcap|\.db3|\.bag)(\.zstd|\.active)?")


def storage_files(path: Path) -> list[Path]:
    """In order; none if `path` is not one bag."""
    found = sorted(path.iterdir(), key=numeric_order) if path.is_dir() else [path]
    names = {file: STORAGE.fullmatch(file.name) for file in found if file.is_file()}
    # A file whose compression was interrupted is there twice.
    files = [
        f
        for f, name in names.items()
        if name and (f.suffix != ".zstd" or f.with_suffix("") not in names)
    ]
    bags = {name["name"] for name in names.values() if name}
    return files if len(bags) == 1 or (path / "metadata.yaml").is_file() else []


def is_bag(path: Path) -> bool:
    """A folder with other folders in it is a sequence or a tree, unless its metadata says so."""
    if (path / "metadata.yaml").is_file():
        return True
    return bool(storage_files(path)) and not any(each.is_dir() for each in path.glob("[!.]*"))


def kind_of(file: Path) -> str:
    return name["kind"] if (name := STORAGE.fullmatch(file.name)) else ""


def missing_files(path: Path) -> list[str]:
    with suppress(TrackerError, KeyError, TypeError):
        listed = read_yaml(path / "metadata.yaml")["rosbag2_bagfile_information"][
            "relative_file_paths"
        ]
        present = {file.name.removesuffix(".zstd") for file in storage_files(path)}
        return [name for name in listed if Path(name).name.removesuffix(".zstd") not in present]
    return []


def readable(file: Path, scratch: Path) -> Path:
    """The file itself, or a copy that is decompressed or has taken in SQLite's log."""
    copy, log = scratch / file.name.removesuffix(".zstd"), Path(f"{file}-wal")
    if file.suffix == ".zstd":
        with file.open("rb") as packed, copy.open("wb") as plain, suppress(zstandard.ZstdError):
            zstandard.ZstdDecompressor().copy_stream(packed, plain)
        return copy
    if log.is_file() and log.stat().st_size:
        for part in (file, log):
            shutil.copyfile(part, scratch / part.name)
        with closing(sqlite3.connect(copy)) as database, suppress(sqlite3.Error):
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return copy
    if file.suffix == ".db3" and set("#?%") & set(str(file.resolve())):  # rosbags makes a URI of it
        (link := scratch / f"{len(list(scratch.iterdir()))}.db3").symlink_to(file.resolve())
        return link
    return file
