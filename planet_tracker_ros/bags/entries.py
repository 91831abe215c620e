"""What every kind of bag file holds."""

from typing import NamedTuple


class Channel(NamedTuple):
    topic: str
    kind: str  # such as sensor_msgs/msg/Image
    definition: str = ""  # only for ROS 1, whose drivers sometimes add fields


class Entry(NamedTuple):
    channel: Channel
    time: int  # when it was recorded, in nanoseconds
    data: bytes
