"""A frame as the messages that a robot's drivers would send."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from planet_tracker_ros.frame import Detections, Frame
from planet_tracker_ros.geometry.camera import Camera
from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.clouds import cloud_message
from planet_tracker_ros.messages.images import image_message
from planet_tracker_ros.messages.making import (
    Make,
    box_message,
    quaternion_message,
    time_message,
    vector_message,
)

CAMERA_FRAME = "camera_optical"
START = 1.0  # seconds added to each stamp, since TF reads stamp 0 as "the latest"
INPUTS = {
    "/tf": "tf2_msgs/TFMessage",
    "camera_info": "sensor_msgs/CameraInfo",
    "proposals": "vision_msgs/Detection2DArray",
    "depth": "sensor_msgs/Image",
    "points": "sensor_msgs/PointCloud2",
    "image": "sensor_msgs/Image",
}


def messages_of(make: Make, frame: Frame, world_frame: str = "odom") -> dict[str, Any]:
    """By topic, the image last."""
    header = _header(make, frame.time)
    messages = {}
    if pose := frame.world_pose:
        messages["/tf"] = tf_message(make, world_frame, CAMERA_FRAME, header.stamp, pose)
    if frame.camera:
        messages["camera_info"] = info_message(make, frame.camera, frame.size, header)
    if frame.detections:
        messages["proposals"] = _detections(make, frame.detections, frame.size)
    if frame.depth is not None:
        messages["depth"] = image_message(make, frame.depth.astype("<f4"), "32FC1", header)
    if frame.cloud is not None:
        messages["points"] = cloud_message(make, frame.cloud, header)
    return {**messages, "image": image_message(make, frame.image, "rgb8", header)}


def tf_message(make: Make, parent: str, child: str, stamp: Any, pose: Pose) -> Any:
    transform = make(
        "geometry_msgs/Transform",
        translation=vector_message(make, pose.translation),
        rotation=quaternion_message(make, Rotation.from_matrix(pose.rotation).as_quat()),
    )
    header = make("std_msgs/Header", stamp=stamp, frame_id=parent)
    link = make(
        "geometry_msgs/TransformStamped", header=header, child_frame_id=child, transform=transform
    )
    return make("tf2_msgs/TFMessage", transforms=[link])


def info_message(make: Make, camera: Camera, size: tuple[int, int], header: Any) -> Any:
    matrix = np.diag([*np.multiply(camera.focal, size), 1])
    matrix[:2, 2] = np.multiply(camera.centre, size) - 0.5
    lens = "rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob"
    return make(
        "sensor_msgs/CameraInfo",
        header=header,
        width=size[0],
        height=size[1],
        k=matrix.ravel(),
        distortion_model="equidistant" if camera.fisheye else lens,
        d=list(map(float, camera.distortion)),
    )


def _detections(make: Make, found: Detections, size: tuple[int, int]) -> Any:
    boxes, detections = found.boxes * np.tile(size, 2), []
    for box, score, name in zip(boxes, found.scores.tolist(), found.classes, strict=True):
        guess = make("vision_msgs/ObjectHypothesis", class_id=name, score=score)
        results = [make("vision_msgs/ObjectHypothesisWithPose", hypothesis=guess)]
        detections.append(
            make("vision_msgs/Detection2D", results=results, bbox=box_message(make, *box))
        )
    header = _header(make, found.time)
    return make("vision_msgs/Detection2DArray", header=header, detections=detections)


def _header(make: Make, time: float) -> Any:
    return make("std_msgs/Header", stamp=time_message(make, START + time), frame_id=CAMERA_FRAME)
