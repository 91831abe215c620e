"""Every topic that is published for a frame."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from planet_tracker_ros.messages.frame_names import FrameNames
from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.messages.markers import Markers
from planet_tracker_ros.messages.obstacles import obstacle_message
from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.messages.target import target_message

PUBLISHED = {
    "~/tracks": "planet_tracker_msgs/TrackArray",
    "~/target": "geometry_msgs/PoseStamped",
    "/tf": "tf2_msgs/TFMessage",
    "~/detections": "vision_msgs/Detection2DArray",
    "~/detections_3d": "vision_msgs/Detection3DArray",
    "~/obstacles": "sensor_msgs/PointCloud2",
    "~/clearing": "sensor_msgs/PointCloud2",
    "~/markers": "visualization_msgs/MarkerArray",
    "~/debug_image": "sensor_msgs/Image",
    "~/labels": "vision_msgs/LabelInfo",
}
Builders = dict[str, Callable[[], Any]]  # by topic; a builder gives None if it has nothing to say


def builders_for(
    outputs: Outputs, markers: Markers, names: FrameNames, target: int = 0
) -> Builders:
    """The most urgent first."""
    frames = outputs.frames(names, target)
    return {
        "~/tracks": partial(outputs.tracks, frames),
        "~/target": partial(target_message, outputs, target),
        "/tf": partial(outputs.transforms, frames),
        "~/detections": outputs.detections,
        "~/detections_3d": outputs.detections_3d,
        "~/obstacles": partial(obstacle_message, outputs),
        "~/markers": partial(markers.update, outputs, target),
    }


def label_message(make: Make, header: Any, names: Sequence[str], threshold: float) -> Any:
    classes = [
        make("vision_msgs/VisionClass", class_id=index, class_name=name)
        for index, name in enumerate(names)
        if name.lower() != "n/a"
    ]
    return make("vision_msgs/LabelInfo", header=header, class_map=classes, threshold=threshold)
