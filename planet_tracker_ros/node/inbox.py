"""Hands frames from the callbacks' thread to the tracker's. The newest image wins."""

import threading
from collections.abc import Callable
from typing import Any

from planet_tracker_ros.frame import Frame
from planet_tracker_ros.messages.assembly import LONGEST_WAIT, Assembler


class Inbox:
    def __init__(self, assembler: Assembler) -> None:
        self.assembler, self.changed = assembler, threading.Condition()
        self.image: Any = None
        self.received = 0

    def guarded(self, handler: Callable[[Any], None]) -> Callable[[Any], None]:
        """Make a callback of a function that changes the assembler or the inbox."""

        def callback(message: Any) -> None:
            with self.changed:
                handler(message)
                self.changed.notify()

        return callback

    def add_image(self, message: Any) -> None:
        self.image = message
        self.received += 1

    def take(self, timeout: float) -> tuple[Frame, Any] | None:
        """The next frame and its image's header, or None if no image comes in time."""
        with self.changed:
            if not self.changed.wait_for(lambda: self.image is not None, timeout):
                return None
            image, number, self.image = self.image, self.received, None
            self.changed.wait_for(lambda: self.assembler.is_ready(image), LONGEST_WAIT)
            return self.assembler.assemble(image, number), image.header
