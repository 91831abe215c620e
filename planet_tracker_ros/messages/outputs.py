"""A frame's tracks as ROS messages."""

from collections.abc import Callable
from typing import Any

import numpy as np

from planet_tracker_ros.tracker.tracks import Place, Result, Track

# make("std_msgs/Header", frame_id="map") builds a message. Fields left out keep their defaults.
Make = Callable[..., Any]
TRACK_FRAME_PREFIX = "track_"
VISIBLE, HIDDEN = 0, 1
UNKNOWN_ANGLE = np.pi**2 / 3  # the variance of a uniform angle


class Outputs:
    def __init__(self, make: Make, result: Result, image_header: Any, world_frame: str) -> None:
        self.make, self.result, self.image_header = make, result, image_header
        frame = world_frame if result.in_world else image_header.frame_id
        self.header = make("std_msgs/Header", stamp=image_header.stamp, frame_id=frame.lstrip("/"))
        self.placed = [(track, track.place) for track in result.tracks if track.place]

    def detections(self) -> Any:
        found = [
            self.make(
                "vision_msgs/Detection2D",
                header=self.image_header,
                results=[self._hypothesis(track)],
                bbox=self._box(track),
                id=str(track.id),
            )
            for track in self.result.tracks
            if track.visible
        ]
        return self.make("vision_msgs/Detection2DArray", header=self.image_header, detections=found)

    def detections_3d(self) -> Any:
        found = []
        for track, place in self.placed:
            if track.visible:
                centre, covariance = self.pose(place.position), UNKNOWN_ANGLE * np.eye(6)
                covariance[:3, :3] = place.covariance
                pose = self.make(
                    "geometry_msgs/PoseWithCovariance", pose=centre, covariance=covariance.ravel()
                )
                detection = self.make(
                    "vision_msgs/Detection3D",
                    header=self.header,
                    results=[self._hypothesis(track, pose=pose)],
                    bbox=self.make(
                        "vision_msgs/BoundingBox3D", center=centre, size=self.size(place)
                    ),
                    id=str(track.id),
                )
                found.append(detection)
        return self.make("vision_msgs/Detection3DArray", header=self.header, detections=found)

    def tracks(self) -> Any:
        return self.make(
            "planet_tracker_msgs/TrackArray",
            header=self.header,
            tracks=[self._track(track) for track in self.result.tracks],
            overflow=self.result.overflow,
        )

    def transforms(self) -> Any:
        """Listeners never forget a frame's name, so only confirmed tracks get one."""
        transforms = [
            self.make(
                "geometry_msgs/TransformStamped",
                header=self.header,
                child_frame_id=f"{TRACK_FRAME_PREFIX}{track.id}",
                transform=self.make(
                    "geometry_msgs/Transform", translation=self.vector(place.position)
                ),
            )
            for track, place in self.placed
            if track.confirmed
        ]
        return self.make("tf2_msgs/TFMessage", transforms=transforms)

    def vector(self, values: Any, kind: str = "Vector3") -> Any:
        x, y, z = map(float, values)
        return self.make(f"geometry_msgs/{kind}", x=x, y=y, z=z)

    def pose(self, position: np.ndarray) -> Any:
        return self.make("geometry_msgs/Pose", position=self.vector(position, "Point"))

    def size(self, place: Place) -> Any:
        width, height = place.size
        return self.vector(
            (width, width, height) if self.result.in_world else (width, height, width)
        )

    def _track(self, track: Track) -> Any:
        place, spatial = track.place, dict[str, Any]()
        if place:
            spatial.update(
                has_position=True,
                position=self.vector(place.position, "Point"),
                position_covariance=place.covariance.ravel(),
                size=self.size(place),
            )
        if place and place.velocity_covariance is not None:
            spatial.update(
                has_velocity=True,
                velocity=self.vector(place.velocity),
                velocity_covariance=place.velocity_covariance.ravel(),
            )
        return self.make(
            "planet_tracker_msgs/Track",
            id=track.id,
            class_name=track.class_name,
            score=track.score,
            state=VISIBLE if track.visible else HIDDEN,
            confirmed=track.confirmed,
            age=track.age,
            box=self._box(track),
            **spatial,
        )

    def _box(self, track: Track) -> Any:
        left, top, width, height = track.box.tolist()
        middle = self.make("vision_msgs/Point2D", x=left + width / 2, y=top + height / 2)
        centre = self.make("vision_msgs/Pose2D", position=middle)
        return self.make("vision_msgs/BoundingBox2D", center=centre, size_x=width, size_y=height)

    def _hypothesis(self, track: Track, **pose: Any) -> Any:
        guess = self.make(
            "vision_msgs/ObjectHypothesis", class_id=track.class_name, score=track.score
        )
        return self.make("vision_msgs/ObjectHypothesisWithPose", hypothesis=guess, **pose)
