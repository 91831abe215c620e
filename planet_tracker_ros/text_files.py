"""Reading the files that people type. A fault names the file, the line and the cause."""

import itertools
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from planet_tracker_ros.errors import TrackerError, first_line

NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.IGNORECASE)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise TrackerError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise TrackerError(f"{path} is not UTF-8 text: save it as UTF-8") from error


@dataclass(frozen=True)
class Column:
    name: str
    lowest: float = -math.inf
    highest: float = math.inf
    whole: bool = False
    default: float | None = None  # for rows that end before it

    def read(self, cell: str | None) -> float:
        if cell is None and self.default is not None:
            return self.default
        with suppress(TypeError, ValueError):
            value = float(cell)  # type: ignore[arg-type]
            if (
                math.isfinite(value)
                and self.lowest <= value <= self.highest
                and not (self.whole and value % 1)
            ):
                return value
        limits = f" from {self.lowest:g}" * (self.lowest > -math.inf) + f" to {self.highest:g}" * (
            self.highest < math.inf
        )
        found = "is missing" if cell is None else f"is {cell[:40]!r}"
        raise ValueError(
            f"{self.name} must be a {'whole ' * self.whole}number{limits}, and {found}"
        )


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each line's number and cells. Blank lines and comments are skipped."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        separator = next((mark for mark in ";\t," if mark in line.strip()), None)
        cells = [cell.strip().strip('"') for cell in line.strip().split(separator)]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].startswith("#"):
            yield number, cells


def read_table(path: Path, columns: Sequence[Column | str]) -> np.ndarray:
    """The first columns of rows of numbers, below any lines that hold no number."""
    wanted = [each if isinstance(each, Column) else Column(each) for each in columns]
    rows: list[list[float]] = []
    heading = None
    for number, cells in read_rows(path):
        if not rows and not any(map(NUMBER.fullmatch, cells)):
            heading = heading or number
            _check_order(path, number, cells, wanted)
            continue
        try:
            pairs = itertools.zip_longest(wanted, cells[: len(wanted)])
            rows.append([column.read(cell) for column, cell in pairs])
        except ValueError as error:
            raise TrackerError(f"{path}, line {number}: {error}") from error
    if heading and not rows:
        raise TrackerError(f"{path}, line {heading}: no row of numbers follows")
    return np.array(rows).reshape(-1, len(wanted))


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError, RecursionError) as error:
        raise TrackerError(f"{path} is damaged: {error}") from error


class YamlLoader(yaml.SafeLoader):
    """It also takes OpenCV's matrices, and joins the sections that share a name, as ROS does."""

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        sections: dict[str, list[Any]] = {}
        for index, (key, value) in enumerate(node.value):
            if isinstance(key.value, str) and isinstance(value, yaml.MappingNode):
                if earlier := sections.get(key.value):
                    value = yaml.MappingNode(value.tag, earlier + value.value)
                    node.value[index] = key, value
                sections[key.value] = value.value
        super().flatten_mapping(node)


YamlLoader.add_multi_constructor(
    "tag:yaml.org,2002:opencv-", lambda loader, _, node: loader.construct_mapping(node, deep=True)
)


def read_yaml(path: Path) -> dict[str, Any]:
    # OpenCV starts its files with a directive that is not YAML.
    text = read_text(path).removeprefix("%YAML:1.0")
    try:
        content = yaml.load(text, YamlLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise TrackerError(f"{path}, line {line}: {error.problem}") from error
    except Exception as error:  # PyYAML lets through what int, float and datetime raise
        raise TrackerError(f"{path} is not valid YAML: {first_line(error)}") from error
    if not isinstance(content, dict | None):
        raise TrackerError(f"{path} must hold lines of the form 'name: value'")
    return content or {}


def place_of(path: Path, key: object) -> str:
    """A YAML file's name, with the line that sets a key if only one does."""
    pattern = re.compile(rf"[^#]*(?<!\w){re.escape(str(key))}\W?\s*:")
    lines = [n for n, line in enumerate(read_text(path).splitlines(), 1) if pattern.match(line)]
    return f"{path}, line {lines[0]}" if len(lines) == 1 else str(path)


def read_sequence_number(path: Path, name: str) -> float:
    """A positive number from a MOTChallenge seqinfo.ini."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if found := re.match(rf"\s*{name}\s*[=:]([^#;]*)", line, re.IGNORECASE):
            try:
                return Column(name, lowest=1e-3).read(found[1].strip().strip('"'))
            except ValueError as error:
                raise TrackerError(f"{path}, line {number}: {error}") from error
    raise TrackerError(f"{path} has no line that sets {name}")


def _check_order(path: Path, number: int, heading: list[str], columns: list[Column]) -> None:
    """Columns go by their places, so a header that puts one elsewhere would be misread."""
    names = [cell.lower() for cell in heading]
    for place, column in enumerate(columns):
        if column.name in names and names.index(column.name) != place and len(names) > 2:
            order = ", ".join(each.name for each in columns)
            raise TrackerError(f"{path}, line {number}: the columns must come as {order}")
