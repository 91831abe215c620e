"""A frame's tracks as ROS messages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from planet_tracker_ros.geometry.pose import Pose
from planet_tracker_ros.messages.frame_names import FrameNames
from planet_tracker_ros.messages.making import Make, box_message, quaternion_message, vector_message
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.tracks import Place, Result, Track

TRACK_FRAME = "track_"
VISIBLE, HIDDEN = 0, 1
UNKNOWN_ANGLES = np.pi**2 / 3 * np.eye(6)  # the variance of a uniform angle


class Outputs:
    """`camera` is the optical frame's pose in the frame of `header`, and `up` that frame's up."""

    def __init__(
        self, make: Make, result: Result, pose: Pose | None, image_header: Any, settings: Settings
    ) -> None:
        self.make, self.result, self.settings = make, result, settings
        self.image_header = image_header
        self.axes = result.mount
        self.camera = pose if pose and result.in_world else self.axes
        frame = settings.world_frame if result.in_world else image_header.frame_id
        self.header = make("std_msgs/Header", stamp=image_header.stamp, frame_id=frame.lstrip("/"))
        self.up = np.array([0.0, -1, 0] if self.camera.is_unturned else [0.0, 0, 1])
        self.unturned = quaternion_message(make, (0, 0, 0, 1))
        self.placed = [(track, self._place(track.place)) for track in result.tracks if track.place]
        # A message that cannot mark a position as a prediction gets only these.
        self.measured = [(track, place) for track, place in self.placed if track.visible]

    def frames(self, names: FrameNames, target: int) -> dict[int, str]:
        """The frame in TF of each track that gets one now, by identity."""
        which = self.settings.tf_frames
        names.keep(track.id for track in self.result.tracks)
        prefix = self.settings.tf_prefix + TRACK_FRAME
        return {
            track.id: f"{prefix}{names.number_for(track.id)}"
            for track, _ in self.measured
            if track.confirmed and which in ("confirmed", "target" if track.id == target else "")
        }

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
        for track, place in self.measured:
            centre, covariance = self.pose(place.position), UNKNOWN_ANGLES.copy()
            covariance[:3, :3] = place.covariance
            pose = self.make(
                "geometry_msgs/PoseWithCovariance", pose=centre, covariance=covariance.ravel()
            )
            detection = self.make(
                "vision_msgs/Detection3D",
                header=self.header,
                results=[self._hypothesis(track, pose=pose)],
                bbox=self.make("vision_msgs/BoundingBox3D", center=centre, size=self.size(place)),
                id=str(track.id),
            )
            found.append(detection)
        return self.make("vision_msgs/Detection3DArray", header=self.header, detections=found)

    def tracks(self, frames: Mapping[int, str]) -> Any:
        places = {track.id: place for track, place in self.placed}
        return self.make(
            "planet_tracker_msgs/TrackArray",
            header=self.header,
            tracks=[
                self._track(track, places.get(track.id), frames.get(track.id, ""))
                for track in self.result.tracks
            ],
            overflow=self.result.overflow,
        )

    def transforms(self, frames: Mapping[int, str]) -> Any:
        transforms = [
            self.make(
                "geometry_msgs/TransformStamped",
                header=self.header,
                child_frame_id=frames[track.id],
                transform=self.make(
                    "geometry_msgs/Transform", translation=self.vector(place.position)
                ),
            )
            for track, place in self.measured
            if track.id in frames
        ]
        return self.make("tf2_msgs/TFMessage", transforms=transforms) if transforms else None

    def vector(self, values: Any, kind: str = "Vector3") -> Any:
        return vector_message(self.make, values, kind)

    def pose(self, position: np.ndarray, turn: Sequence[float] = ()) -> Any:
        orientation = quaternion_message(self.make, turn) if turn else self.unturned
        point = self.vector(position.tolist(), "Point")
        return self.make("geometry_msgs/Pose", position=point, orientation=orientation)

    def size(self, place: Place) -> Any:
        width, height = place.size.tolist()
        return self.vector((width, width, height) if self.up[2] else (width, height, width))

    def _place(self, place: Place) -> Place:
        if self.result.in_world:
            return place
        turn = self.axes.rotation
        return replace(
            place,
            position=self.axes.apply(place.position),
            covariance=turn @ place.covariance @ turn.T,
        )

    def _track(self, track: Track, place: Place | None, frame: str) -> Any:
        spatial = dict[str, Any]()
        if place:
            spatial.update(
                has_position=True,
                position=self.vector(place.position.tolist(), "Point"),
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
            child_frame_id=frame,
            **spatial,
        )

    def _box(self, track: Track) -> Any:
        left, top, width, height = track.box.tolist()
        return box_message(self.make, left + width / 2, top + height / 2, width, height)

    def _hypothesis(self, track: Track, **pose: Any) -> Any:
        guess = self.make(
            "vision_msgs/ObjectHypothesis", class_id=track.class_name, score=track.score
        )
        return self.make("vision_msgs/ObjectHypothesisWithPose", hypothesis=guess, **pose)
