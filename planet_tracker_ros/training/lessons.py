"""The ID decoder's training data: what it was asked while the tracker ran on generated footage."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from planet_tracker_ros.network.records import Array, Memories, Sightings

NOBODY = -1


class Lesson(NamedTuple):
    sightings: Sightings
    memories: Memories
    answers: Array  # [P, I + 2]: which of the ID decoder's choices are right
    boxes: Array  # [P, 4], the true ones


def right_answers(objects: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """From the object behind each sighting and behind each identity."""
    false = objects == NOBODY
    same = (objects[:, None] == owners) & ~false[:, None]
    return np.column_stack([same, ~false & ~same.any(1), false])


def active_rows(record: Any) -> Any:
    return type(record)(*(part[record.active] for part in record))


def collate(lessons: Sequence[Lesson]) -> Lesson:
    sightings, memories, answers, boxes = zip(*lessons, strict=True)
    choices = [_stack([a[:, :-2] for a in answers]), _stack([a[:, -2:] for a in answers])]
    return Lesson(
        stack_records(sightings), stack_records(memories), torch.cat(choices, -1), _stack(boxes)
    )


def stack_records(records: Sequence[Any]) -> Any:
    return type(records[0])(*map(_stack, zip(*records, strict=True)))


def _stack(arrays: Sequence[np.ndarray]) -> torch.Tensor:
    """Pad with zeros to a common shape, which has at least one row."""
    shape = np.max([array.shape for array in arrays], axis=0).clip(min=1)
    batch = torch.zeros(
        len(arrays), *shape, dtype=torch.bool if arrays[0].dtype == bool else torch.float32
    )
    for target, array in zip(batch.numpy(), arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return batch
