"""A bag's images within a span, from messages that are images or packets of a video."""

from typing import Any

from planet_tracker_ros.bags.entries import Entry
from planet_tracker_ros.bags.storage import decode
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.video import DAMAGED, Packet, VideoDecoder
from planet_tracker_ros.replay.recording import Faults, Span


class CameraTopic:
    """It must be given every entry, since a video's pictures build on those before the span."""

    def __init__(self, span: Span, faults: Faults) -> None:
        self.span = span
        self.faults = faults
        self.video = VideoDecoder(self._skip)
        self.count = 0
        self.before_span = 0
        self.holds_images = False  # then what lies before the span need not be read

    def images(self, entry: Entry, offset: float) -> list[tuple[int, Any]]:
        """With their numbers. `offset` is the entry's seconds into the bag."""
        self.count += 1
        if self.span.awaits(offset):
            self.before_span = self.count
        if self.span.is_over(offset) or (self.span.awaits(offset) and self.holds_images):
            return []
        try:
            message = decode(entry)
        except TrackerError as error:
            self._skip(self.count, str(error))
            self.video.interrupt(DAMAGED)
            return []
        self.holds_images = not isinstance(message, Packet)
        if self.holds_images:
            return self._in_span([(self.count, message)])
        return self._in_span(self.video.decode(message, self.count))

    def remaining(self) -> list[tuple[int, Any]]:
        """What the codec still holds at the end."""
        return self._in_span(self.video.flush())

    def _in_span(self, images: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
        return [(number, image) for number, image in images if number > self.before_span]

    def _skip(self, number: int, cause: str) -> None:
        if number > self.before_span:
            self.faults("image", f"skipping image {number}: {cause}")
