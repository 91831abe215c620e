"""Spoils good messages in every way that their types allow."""

import array
from copy import deepcopy

import cv2
import numpy as np

from planet_tracker_ros.messages.clouds import cloud_message

FLOATS = [np.nan, np.inf, -np.inf, 0, -1, 1e-300, 1e300, 1e7, 1e3, 0.3]
COUNTS = [0, 1, 3, 7, 640, 65_536, 2**32 - 1]
TEXTS = [
    "",
    "/",
    "odom",
    "camera_optical",
    "32FC1",
    "16UC1",
    "bayer_rggb8",
    "yuv422",
    "nv12",
    "equidistant",
    "é\n",
]
FORMATS = [
    "jpeg",
    "",
    "32FC1; compressedDepth",
    "16UC1; compressedDepth rvl",
    "bayer_rggb8; png compressed",
]


def fields_of(message):
    if hasattr(message, "get_fields_and_field_types"):
        return list(message.get_fields_and_field_types())
    return [
        name
        for name in getattr(message, "__dataclass_fields__", ())
        if name.islower() and name[0] != "_"
    ]


def leaves(message):
    """Each holder of a number, a text or an array of numbers, with the field's name."""
    for name in fields_of(message):
        value = getattr(message, name)
        if isinstance(value, list) or fields_of(value):
            for part in value if isinstance(value, list) else [value]:
                yield from leaves(part)
        else:
            yield message, name


def is_finite(message):
    values = (np.asarray(getattr(*leaf)) for leaf in leaves(message))
    return all(np.isfinite(value).all() for value in values if value.dtype.kind == "f")


def spoil(messages, make, rng):
    """Sometimes a cloud or compressed pixels stand in, and then a few fields are changed."""
    messages = deepcopy(messages)  # messages share their defaults
    header = messages["image"].header
    if rng.random() < 0.4:
        messages = {"points": cloud_message(make, rng.normal(0, 3, (200, 3)), header)} | messages
    for topic in ("image", "depth"):
        if topic in messages and rng.random() < 0.2:
            pixels = rng.integers(0, 2**16, rng.integers(1, 30, 2), np.uint16)
            data = np.append(
                rng.integers(0, 256, rng.choice([0, 12]), np.uint8), cv2.imencode(".png", pixels)[1]
            )
            messages[topic] = make(
                "sensor_msgs/CompressedImage",
                header=header,
                format=str(rng.choice(FORMATS)),
                data=data,
            )
    for _ in range(rng.integers(1, 4)):
        found = list(leaves(messages[rng.choice(list(messages))]))
        holder, name = found[rng.integers(len(found))]
        if name != "sec":
            setattr(holder, name, _changed(getattr(holder, name), name, rng))
    return messages


def _changed(value, name, rng):
    if isinstance(value, bool) or name in ("is_bigendian", "datatype"):
        return type(value)(rng.integers(9))
    if isinstance(value, int | float | str):
        return type(value)(rng.choice({int: COUNTS, float: FLOATS, str: TEXTS}[type(value)]))
    if name == "data":
        changed = np.array(value)[: rng.choice([len(value), rng.integers(len(value) + 1)])]
        changed[rng.random(len(changed)) < 0.3] = rng.choice([0, 127, 255])
    else:
        changed = rng.normal(0, 3, rng.choice([1, 4, 5, 8])) if name == "d" else np.array(value)
        changed[rng.integers(len(changed))] = rng.choice(FLOATS)
    return (
        array.array(value.typecode, changed.tobytes())
        if isinstance(value, array.array)
        else changed
    )
