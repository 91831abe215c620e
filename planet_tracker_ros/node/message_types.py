"""ROS's generated message classes, by name."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def message_type(name: str) -> Any:
    package, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def make(name: str, /, **fields: Any) -> Any:
    return message_type(name)(**fields)
