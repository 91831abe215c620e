"""From the inbox through the tracker to the publishers."""

import threading
import time
import traceback
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.frame_names import FrameNames
from planet_tracker_ros.messages.images import image_message
from planet_tracker_ros.messages.making import Make, time_message
from planet_tracker_ros.messages.markers import Markers
from planet_tracker_ros.messages.obstacles import clearing_message
from planet_tracker_ros.messages.outputs import Outputs
from planet_tracker_ros.messages.publication import Builders, builders_for, label_message
from planet_tracker_ros.messages.stamps import seconds_of
from planet_tracker_ros.messages.target import choose_target
from planet_tracker_ros.node.health import Timing
from planet_tracker_ros.node.inbox import Arrival, Inbox
from planet_tracker_ros.node.intake import Intake, Seen
from planet_tracker_ros.node.losses import Losses, describe_loss
from planet_tracker_ros.node.numbering import Numbering
from planet_tracker_ros.node.target import Target
from planet_tracker_ros.proposals.det_file import DetectionFile
from planet_tracker_ros.proposals.guarded import Guarded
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
        self,
        tracker: Tracker,
        inbox: Inbox,
        outlets: Outlets,
        overlapped: bool = False,
        names: FrameNames | None = None,
    ) -> None:
        self.names = names or FrameNames()
        self.losses = Losses()
        self.numbering = Numbering() if isinstance(tracker.detector, DetectionFile) else None
        # Only from here on, so that a detector that cannot run at all fails the start.
        tracker.detector = Guarded(tracker.detector)
        self.tracker, self.inbox, self.outlets, self.health = tracker, inbox, outlets, inbox.health
        self.lock, self.markers = threading.RLock(), Markers()
        self.latest: Outputs | None = None  # None once the tracks are withdrawn
        self.followed = Target()
        self.labelled = 0
        self.active = self.must_reset = False
        self.intake, self.overlapped = Intake(tracker, inbox, overlapped), overlapped
        self.busy_since: float | None = None
        self.idle_since, self.published_at = time.monotonic(), outlets.now()

    @property
    def target(self) -> int:
        return self.followed.identity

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
            self.losses.restart()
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
            chosen = choose_target(self.latest, identity, class_name) if asked else 0
            self.followed = Target(chosen, seconds_of(self.latest) if self.latest else 0.0)
            self.health.clear("target")
            self.health.state(target=str(self.target or "none"))
            return self.target

    def _process(self, seen: Seen) -> None:
        frame, moment, arrival, decoding, looking = seen
        self.idle_since = self.busy_since = time.monotonic()
        lost = self._count_losses(arrival)
        if self.numbering:
            frame = self._renumbered(frame, self.numbering, lost)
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
        if self.active:
            self._report(result, arrival.image)
        self.health.note_frame(Timing(done - arrival.time, tracking, age))
        if self.overlapped:  # in the gap before the next image, where it delays nothing
            self.health.count("detector_runs", self.tracker.catch_up(frame))

    def _count_losses(self, arrival: Arrival) -> int:
        if lost := self.losses.count_before(arrival.image, arrival.number):
            self.health.count("lost", lost)
            self.health.warn("transport", describe_loss(self.inbox.assembler.topics.image))
        return lost

    def _renumbered(self, frame: Frame, numbering: Numbering, lost: int) -> Frame:
        skipped = numbering.skipped
        number = numbering.number_of(frame.time, frame.number, lost)
        if numbering.skipped > skipped:
            row = f"frame {number} of {self.tracker.settings.detector}"
            self.health.warn("proposals", f"by their stamps, images are missing before {row}")
        return replace(frame, number=number)

    def _publish(self, frame: Frame, result: Result, header: Any) -> None:
        make = self.outlets.make

        def debug_image() -> Any:
            image = frame.image.copy()
            draw_boxes(image, result.tracks)
            return image_message(make, image, "rgb8", header)

        outputs = Outputs(make, result, frame.world_pose, header, self.tracker.settings)
        self.latest = outputs
        builders = builders_for(outputs, self.markers, self.names, self.target)
        builders["~/clearing"] = lambda: clearing_message(outputs)
        builders["~/debug_image"] = debug_image
        self.outlets.publish(builders)
        self._check_target(outputs)
        self.published_at = self.outlets.now()
        if len(self.tracker.detector.class_names) != self.labelled:
            self._publish_labels(header)

    def _check_target(self, outputs: Outputs) -> None:
        if cause := self.followed.check(outputs):
            self.health.warn("target", cause)
        else:
            self.health.clear("target")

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
            hint = ", although its camera_info keeps arriving" * self.losses.is_camera_running()
            self.health.warn("silence", f"no image on {topic}{hint}")
        with self.lock:
            if abs(self.outlets.now() - self.published_at) > timeout:
                self._withdraw()

    def _withdraw(self) -> None:
        """Publish that there are no tracks. The tracker still remembers their identities."""
        if last := self.latest:
            later = seconds_of(last) + max(0, self.outlets.now() - self.published_at)
            stamp = time_message(last.make, min(later, np.iinfo(np.int32).max))
            header = last.make("std_msgs/Header", stamp=stamp, frame_id=last.image_header.frame_id)
            nothing = replace(last.result, tracks=[], detector_ran=False, overflow=0)
            outputs = Outputs(last.make, nothing, last.camera, header, last.settings)
            self.latest = None
            self.outlets.publish(builders_for(outputs, self.markers, self.names))
            self._check_target(outputs)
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
