"""PointCloud2 to points, and back."""

from typing import Any

import numpy as np

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.depth import FARTHEST
from planet_tracker_ros.messages.making import Make

FLOAT32 = 7
FLOAT_TYPES = {FLOAT32: "f4", 8: "f8"}  # by PointField's numbers
MOST_POINTS = 4_000_000
ENOUGH_POINTS = 300_000  # a larger cloud is thinned: the point map has far fewer cells


def decode_cloud(message: Any) -> np.ndarray:
    """The measured points, as [N, 3]."""
    fields = {field.name: field for field in message.fields if field.datatype in FLOAT_TYPES}
    order, shape = ">" if message.is_bigendian else "<", (message.height, message.width)
    count = shape[0] * shape[1]
    if not count:
        return np.empty((0, 3))
    if count > MOST_POINTS:
        raise TrackerError(f"a cloud of {count} points is over the limit of {MOST_POINTS}")
    if not fields.keys() >= set("xyz"):
        raise TrackerError("the cloud has no floating-point x, y and z")
    data = np.frombuffer(message.data, np.uint8)
    packed = message.width * message.point_step
    # Some drivers leave row_step at 0, or give it in points. Data without padding needs none.
    row_step = packed if len(data) == shape[0] * packed or shape[0] == 1 else message.row_step
    strides = row_step, message.point_step
    try:
        if message.point_step < 12 or row_step < packed or len(data) < 12 * count:
            raise ValueError
        axes = [
            np.ndarray(shape, order + FLOAT_TYPES[f.datatype], data, f.offset, strides)
            for f in map(fields.__getitem__, "xyz")
        ]
    except (TypeError, ValueError) as error:
        raise TrackerError(
            f"a {shape[1]}x{shape[0]} cloud with point_step {message.point_step} and row_step "
            f"{message.row_step} does not fit its {len(data)} bytes"
        ) from error
    # An odd stride does not fall in step with a lidar's rings or an image's columns.
    stride = -(-count // ENOUGH_POINTS) | 1
    points = np.stack([axis.reshape(-1)[::stride] for axis in axes])
    with np.errstate(invalid="ignore"):
        # Some drivers give the origin for a beam that did not return.
        measured = (np.abs(points) < FARTHEST).all(0) & points.any(0)
    return points.T.compress(measured, 0)


def cloud_message(make: Make, points: np.ndarray, header: Any) -> Any:
    fields = [
        make("sensor_msgs/PointField", name=name, offset=4 * index, datatype=FLOAT32, count=1)
        for index, name in enumerate("xyz")
    ]
    return make(
        "sensor_msgs/PointCloud2",
        header=header,
        height=1,
        width=len(points),
        fields=fields,
        point_step=12,
        row_step=12 * len(points),
        data=points.astype("<f4"),
        is_dense=True,
    )
