"""From the inbox through the tracker to the publishers."""

import threading
import time
import traceback
from typing import Any, Protocol

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.images import image_message
from planet_tracker_ros.messages.making import Make, time_message
from planet_tracker_ros.messages.markers import Markers
from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.messages.publication import Builders, builders_for, label_message
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.target import choose_target
from planet_tracker_ros.node.health import Timing
from planet_tracker_ros.node.inbox import Inbox
from planet_tracker_ros.node.intake import Intake, Seen
from planet_tracker_ros.results.drawing import draw_boxes
from planet_tracker_ros.tracker import Result, Tracker
from planet_tracker_ros.tracker.tracker import Ahead

LONG_FRAME = 5.0  # seconds


class Outlets(Protocol):
    make: Make

    def publish(self, builders: Builders) -> None: ...

    def now(self) -> float:
        """By ROS's clock."""


class Pipeline:
    """One thread calls `run_once`. The other methods never wait for the network."""

    def __init__(
        self, tracker: Tracker, inbox: Inbox, outlets: Outlets, overlapped: bool = False
    ) -> None:
        self.tracker, self.inbox, self.outlets, self.health = tracker, inbox, outlets, inbox.health
        self.lock, self.markers = threading.RLock(), Markers()
        self.latest: Outputs | None = None  # None once the tracks are withdrawn
        self.target, self.labelled = 0, 0
        self.active = self.must_reset = False
        self.intake, self.overlapped = Intake(tracker, inbox, overlapped), overlapped
        self.busy_since: float | None = None
        self.idle_since, self.published_at = time.monotonic(), outlets.now()

    def run_once(self, timeout: float) -> None:
        try:
            if seen := self.intake.next(timeout):
                self._process(seen)
            else:
                self._notice_silence()
        except TrackerError as error:
            self.health.count("rejected")
            self.health.warn("image", f"dropping an image: {error}")
        except Exception as error:  # a robot is better off with fresh tracks than with no node
            place = traceback.extract_tb(error.__traceback__)[-1]
            cause = f"{first_line(error)} ({place.filename}:{place.lineno})"
            self.health.warn("failure", f"starting afresh after a failure: {cause}")
            self.reset()
        self.busy_since = None

    def notice_delay(self) -> None:
        if (since := self.busy_since or self.intake.busy_since) and (
            seconds := time.monotonic() - since
        ) > LONG_FRAME:
            cause = "the first image of a new shape exports the networks"
            self.health.warn("delay", f"one frame has taken {seconds:.0f} s so far: {cause}")

    def activate(self) -> None:
        with self.lock:
            self.active, self.idle_since = True, time.monotonic()
            stamp = time_message(self.outlets.make, self.outlets.now())
            self._publish_labels(self.outlets.make("std_msgs/Header", stamp=stamp))

    def deactivate(self) -> None:
        with self.lock:
            self.active = False
            self.inbox.clear()
            self._withdraw()

    def reset(self) -> None:
        with self.lock:
            self.must_reset = True
            self.select(0, "")
            self._withdraw()

    def select(self, identity: int, class_name: str) -> int:
        """Return the new target. With neither argument there is none."""
        with self.lock:
            asked = identity or class_name
            self.target = choose_target(self.latest, identity, class_name) if asked else 0
            self.health.state(target=str(self.target or "none"))
            return self.target

    def _process(self, seen: Seen) -> None:
        frame, moment, arrival, decoding, looking = seen
        self.idle_since = self.busy_since = time.monotonic()
        with self.lock:
            if self.must_reset:
                self.must_reset = False
                self.tracker.reset()
        started = time.monotonic()
        result = self.tracker.update(frame, Ahead(moment, None), not self.overlapped)
        tracking = looking + time.monotonic() - started
        with self.lock:
            if self.active and not self.must_reset:
                self._publish(frame, result, arrival.image.header)
        done = self.idle_since = time.monotonic()
        self.intake.works.append(decoding + looking + done - started)
        age = self.outlets.now() - seconds_of(arrival.image)
        self.health.note_frame(Timing(done - arrival.time, tracking, age))
        self._report(result, arrival.image)
        if self.overlapped:  # in the gap before the next image, where it delays nothing
            self.health.count("detector_runs", self.tracker.catch_up(frame))

    def _publish(self, frame: Frame, result: Result, header: Any) -> None:
        make = self.outlets.make

        def debug_image() -> Any:
            image = frame.image.copy()
            draw_boxes(image, result.tracks)
            return image_message(make, image, "rgb8", header)

        self.latest = Outputs(make, result, frame.world_pose, header, self.tracker.settings)
        builders = builders_for(self.latest, self.markers, self.target)
        self.outlets.publish({**builders, "~/debug_image": debug_image})
        self.published_at = self.outlets.now()
        if len(self.tracker.detector.class_names) != self.labelled:
            self._publish_labels(header)

    def _publish_labels(self, header: Any) -> None:
        names, threshold = self.tracker.detector.class_names, self.tracker.settings.entry_threshold
        self.labelled = len(names)
        self.outlets.publish(
            {"~/labels": lambda: label_message(self.outlets.make, header, names, threshold)}
        )

    def _notice_silence(self) -> None:
        """A paused simulation is no stall, so tracks expire by ROS's clock."""
        timeout, topic = self.tracker.settings.camera_timeout, self.inbox.assembler.topics.image
        if self.active and time.monotonic() - self.idle_since > timeout:
            self.health.warn("silence", f"no image on {topic}")
        with self.lock:
            if abs(self.outlets.now() - self.published_at) > timeout:
                self._withdraw()

    def _withdraw(self) -> None:
        """Publish that there are no tracks. The tracker still remembers their identities."""
        if last := self.latest:
            later = seconds_of(last) + max(0, self.outlets.now() - self.published_at)
            stamp = time_message(last.make, min(later, np.iinfo(np.int32).max))
            header = last.make("std_msgs/Header", stamp=stamp, frame_id=last.image_header.frame_id)
            nothing = Result([], last.result.in_world, detector_ran=False, overflow=0)
            outputs = Outputs(last.make, nothing, last.camera, header, last.settings)
            self.latest = None
            self.outlets.publish(builders_for(outputs, self.markers))
            self.health.state(tracks="0")

    def _report(self, result: Result, image: Any) -> None:
        health, settings, camera = self.health, self.tracker.settings, image.header.frame_id
        with self.inbox.changed:
            known = self.inbox.assembler.locator.known_until(image)
        offset = "no link" if known is None else f"{known - seconds_of(image):+.3f}"
        health.clear("silence")
        health.count("detector_runs", result.detector_ran)
        health.count("frames_without_pose", not result.in_world)
        health.state(
            camera=camera,
            tracks=str(len(result.tracks)),
            geometry_source=result.geometry,
            output_frame=settings.world_frame if result.in_world else camera,
            tf_offset_s="static" if known == np.inf else offset,
        )
        for subject, cause in result.faults.items():
            health.warn(subject, cause)
        if result.overflow:
            health.count("overflow", result.overflow)
            health.warn("overflow", f"{result.overflow} objects found no slot: raise max_tracks")
        if result.jump:
            health.count("jumps")
            health.warn("jump", result.jump.describe(settings.odom_frame, settings.world_frame))
