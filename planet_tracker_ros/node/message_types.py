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
        message.data.frombytes(data.ravel().view("u1"))  # the setter would look at every byte
    return message


def make_to_publish(name: str, /, **fields: Any) -> Any:
    """Several times faster, but messages share their defaults and must not be changed."""
    if "data" in fields:
        return make(name, **fields)
    # The constructor would build every nested default, even for the fields that are given.
    kind, defaults = _blank(name)
    message = kind.__new__(kind)
    for slot, value in defaults:
        setattr(message, slot, value)
    for field, value in fields.items():
        setattr(message, field, value)
    return message


@cache
def _blank(name: str) -> tuple[Any, list[tuple[str, Any]]]:
    blank = message_type(name)()
    return type(blank), [(slot, getattr(blank, slot)) for slot in blank.__slots__]
