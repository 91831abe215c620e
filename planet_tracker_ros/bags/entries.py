"""What every kind of bag file holds."""

from typing import NamedTuple


class Channel(NamedTuple):
    topic: str
    kind: str  # such as sensor_msgs/msg/Image
    definition: str = ""  # as .msg text, if the file has it
    is_ros1: bool = False


class Entry(NamedTuple):
    channel: Channel
    time: int  # when it was recorded, in nanoseconds
    data: bytes
