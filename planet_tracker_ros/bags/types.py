"""Builds messages as rosbags' types, which need no ROS."""

from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.messages.definitions import DEFINITIONS

OURS = ("Track", "TrackArray")
# Track.msg of release 0.1, for bags that hold no definitions, such as Humble's.
FIRST_TRACK = """
uint32 id
string class_name
float64 score
uint8 state
bool confirmed
float64 age
vision_msgs/BoundingBox2D box
bool has_position
geometry_msgs/Point position
float64[9] position_covariance
geometry_msgs/Vector3 size
bool has_velocity
geometry_msgs/Vector3 velocity
float64[9] velocity_covariance
"""
ZEROS = {"bool": False, "string": "", "float32": 0.0, "float64": 0.0}


@cache
def type_store(track: str = "") -> Typestore:
    """`track` is a definition to take the place of today's Track.msg."""
    texts = {
        f"{package}/msg/{name}": "\n".join(fields)
        for package, messages in DEFINITIONS.items()
        for name, fields in messages.items()
    }
    for name in (f"planet_tracker_msgs/msg/{kind}" for kind in OURS):
        texts[name] = shipped_file(f"{name}.msg").read_text()
    if track:
        texts["planet_tracker_msgs/msg/Track"] = track
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, text in texts.items():
        store.register(get_types_from_msg(text, name))
    return store


def full_name(name: str) -> str:
    return name.replace("/", "/msg/")


def make(name: str, /, **fields: Any) -> Any:
    kind, defaults, arrays = _layout(full_name(name))
    for field in arrays.keys() & fields.keys():
        value = fields[field]
        raw = field == "data"
        fields[field] = (
            np.frombuffer(value.tobytes(), np.uint8) if raw else np.array(value, arrays[field])
        )
    return kind(**defaults | fields)


@cache
def _layout(name: str) -> tuple[Any, dict[str, Any], dict[str, str]]:
    """A type, its fields' defaults, and the NumPy types of its arrays of numbers."""
    store, defaults, arrays = type_store(), dict[str, Any](), {}
    fields: Any = store.fielddefs[name][1]
    for field, (node, detail) in fields:
        if node == Nodetype.BASE:
            defaults[field] = ZEROS.get(detail[0], 0)
        elif node == Nodetype.NAME:
            defaults[field] = make(detail.replace("/msg/", "/"))
        elif detail[0][0] == Nodetype.BASE and detail[0][1][0] != "string":
            arrays[field] = detail[0][1][0]
            defaults[field] = np.zeros(detail[1] if node == Nodetype.ARRAY else 0, arrays[field])
        else:
            defaults[field] = []
    if name == "geometry_msgs/msg/Quaternion":
        defaults["w"] = 1.0
    return store.types[name], defaults, arrays
