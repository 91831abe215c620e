"""Reading the files that people type. A fault names the file, the line and the cause."""

import configparser
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from planet_tracker_ros.errors import TrackerError, first_line


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TrackerError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TrackerError(f"{path} is not UTF-8 text: save it as UTF-8") from error


def read_table(path: Path, columns: Sequence[str]) -> np.ndarray:
    """The first columns of rows of numbers. Blank lines, comments and a header are skipped."""
    rows: list[list[float]] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        separator = next((mark for mark in ";\t," if mark in line.strip()), None)
        cells = [cell.strip(' "') for cell in line.strip().split(separator)]
        if (
            not any(cells)
            or cells[0].startswith("#")
            or (not rows and cells[0].lower().startswith(columns[0]))
        ):
            continue
        try:
            row = [float(cell) for cell in cells[: len(columns)]]
        except ValueError:
            row = []
        if len(row) < len(columns) or not all(map(math.isfinite, row)):
            raise TrackerError(
                f"{path}, line {number}: expected numbers for {', '.join(columns)}, "
                f"not {line[:60]!r}"
            )
        rows.append(row)
    return np.array(rows).reshape(-1, len(columns))


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(read_text(path))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise TrackerError(f"{path}, line {line}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise TrackerError(f"{path}: {first_line(error)}") from error
    if not isinstance(content, dict | None):
        raise TrackerError(f"{path} must hold lines of the form 'name: value'")
    return content or {}


def read_sequence_number(path: Path, name: str) -> float:
    """A positive number from a MOTChallenge seqinfo.ini."""
    info = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        info.read_string("\n".join(line.strip() for line in read_text(path).splitlines()))
        value = info.getfloat("Sequence", name)
    except (configparser.Error, ValueError) as error:
        raise TrackerError(f"{path}: cannot read {name}: {first_line(error)}") from error
    if not 0 < value < math.inf:
        raise TrackerError(f"{path}: {name} must be above 0, not {value:g}")
    return value
