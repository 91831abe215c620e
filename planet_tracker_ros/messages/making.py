"""How messages are built, whether for rclpy or for a bag."""

from collections.abc import Callable
from typing import Any

# make("std_msgs/Header", frame_id="map") builds a message. Fields left out keep their defaults,
# and a field called `data` takes the bytes of a NumPy array.
Make = Callable[..., Any]


def time_message(make: Make, seconds: float, kind: str = "Time") -> Any:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return make(f"builtin_interfaces/{kind}", sec=whole, nanosec=nanoseconds)


def vector_message(make: Make, values: Any, kind: str = "Vector3") -> Any:
    x, y, z = map(float, values)
    return make(f"geometry_msgs/{kind}", x=x, y=y, z=z)


def quaternion_message(make: Make, values: Any) -> Any:
    x, y, z, w = map(float, values)
    return make("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w)


def box_message(make: Make, x: float, y: float, width: float, height: float) -> Any:
    """From its centre and its size."""
    centre = make(
        "vision_msgs/Pose2D", position=make("vision_msgs/Point2D", x=float(x), y=float(y))
    )
    return make(
        "vision_msgs/BoundingBox2D", center=centre, size_x=float(width), size_y=float(height)
    )
