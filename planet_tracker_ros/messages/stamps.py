"""Message stamps."""

from typing import Any


def seconds_of(message: Any) -> float:
    stamp = message.header.stamp
    return stamp.sec + stamp.nanosec * 1e-9
