"""PointCloud2 to points."""

from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError

FLOAT_TYPES = {7: "f4", 8: "f8"}  # PointField's FLOAT32 and FLOAT64


def decode_cloud(message: Any) -> np.ndarray:
    """The finite points, as [N, 3]."""
    fields = {field.name: field for field in message.fields if field.datatype in FLOAT_TYPES}
    if not fields.keys() >= set("xyz"):
        raise TrackerError("the cloud has no floating-point x, y and z")
    order, shape = ">" if message.is_bigendian else "<", (message.height, message.width)
    if 0 in shape:
        return np.empty((0, 3))
    strides, data = (message.row_step, message.point_step), np.frombuffer(message.data, np.uint8)
    try:
        if len(data) < 12 * shape[0] * shape[1]:
            raise ValueError
        axes = [
            np.ndarray(shape, order + FLOAT_TYPES[f.datatype], data, f.offset, strides).ravel()
            for f in map(fields.__getitem__, "xyz")
        ]
    except (TypeError, ValueError) as error:
        raise TrackerError(
            f"a {shape[1]}x{shape[0]} cloud does not fit its {len(data)} bytes"
        ) from error
    points = np.column_stack(axes)
    return points[np.isfinite(points).all(1)]
