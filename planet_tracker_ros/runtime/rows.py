"""A CPU pays for empty rows, so a memory that is mostly empty runs at a smaller fixed size."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

WHOLE: tuple[float, ...] = (1.0,)
SHARES = (1 / 4, *WHOLE)  # each is a graph of its own, to export and compile
FEWEST_ROWS = 12


def choose(records: Sequence[Any], shares: Sequence[float]) -> list[np.ndarray]:
    """For each record, its active rows and some empty ones: the least share that holds them all."""
    for share in shares:
        counts = [max(FEWEST_ROWS, math.ceil(share * len(record.active))) for record in records]
        if all(r.active.sum() <= count for r, count in zip(records, counts, strict=True)):
            break
    pairs = zip(records, counts, strict=True)
    return [np.sort(np.argsort(~record.active, kind="stable")[:count]) for record, count in pairs]


def gather(records: Sequence[Any], chosen: Sequence[np.ndarray]) -> list[np.ndarray]:
    pairs = zip(records, chosen, strict=True)
    return [
        part[rows] if len(rows) < len(part) else part for fields, rows in pairs for part in fields
    ]


def scatter(
    values: np.ndarray, chosen: Sequence[np.ndarray], sizes: Sequence[int], filler: float = 0.0
) -> np.ndarray:
    """Put the first axes back to their `sizes`."""
    shape = (*sizes, *values.shape[len(sizes) :])
    if shape == values.shape:
        return values
    whole = np.full(shape, filler, values.dtype)
    whole[np.ix_(*chosen) if len(chosen) > 1 else chosen[0]] = values
    return whole
