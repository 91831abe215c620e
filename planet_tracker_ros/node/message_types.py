"""ROS's generated message classes, by name."""

from functools import cache
from importlib import import_module
from typing import Any


@cache
def message_type(name: str) -> Any:
    package, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def service_type(name: str) -> Any:
    package, kind = name.split("/")
    return getattr(import_module(f"{package}.srv"), kind)


def make(name: str, /, **fields: Any) -> Any:
    data = fields.pop("data", None)
    message = message_type(name)(**fields)
    if data is not None:
        message.data.frombytes(data.tobytes())  # the setter would look at every byte
    return message
