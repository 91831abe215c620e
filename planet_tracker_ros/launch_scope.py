"""Keeps the launch file's arguments apart from those of a file that includes it.

launch has one set of configurations for all files, and does not tell a file which of them its
include passed. That include is on the call stack, though, while the file is read and while it runs.
"""

import traceback
from collections.abc import Collection, Mapping, MutableMapping
from typing import TypeVar

from planet_tracker_ros.launch_plan import ARGUMENTS

INHERITED = ("use_sim_time",)  # it means the same in every file
T = TypeVar("T")


def nearest_on_stack(kind: type[T]) -> T | None:
    for frame, _ in traceback.walk_stack(None):
        for value in frame.f_locals.values():
            if isinstance(value, kind):
                return value
    return None


def own_arguments(configurations: Mapping[str, str], passed: Collection[str]) -> dict[str, str]:
    """`passed` has the names that the include gave."""
    ours = (name for name in ARGUMENTS if name in passed or name in INHERITED)
    return {name: configurations[name] for name in ours if name in configurations}


def restore(
    configurations: MutableMapping[str, str], before: Mapping[str, str], passed: Collection[str]
) -> None:
    """Undo what passing our arguments did to the parent's."""
    for name in ARGUMENTS.keys() & set(passed):
        if name in before:
            configurations[name] = before[name]
        else:
            configurations.pop(name, None)
