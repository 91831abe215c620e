"""Decodes a live video on a thread of its own, so that the callbacks stay short."""

import itertools
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.video import Packet, VideoDecoder
from planet_tracker_ros.node.health import Health

MAX_QUEUED_PACKETS = 60


class PacketQueue:
    """Every packet reaches the codec, however many of its pictures the tracker then drops."""

    def __init__(self, deliver: Callable[[Any], None], health: Health) -> None:
        self.deliver = deliver
        self.health = health
        self.decoder = VideoDecoder(lambda _, cause: self._reject(cause))
        self.numbers = itertools.count(1)
        self.lock = threading.Lock()
        self.packets: deque[Packet] = deque()
        self.gap = ""  # why packets before these were passed over
        self.thread = ThreadPoolExecutor(1)  # it starts with the first packet

    def add(self, packet: Packet) -> None:
        if len(self.packets) >= MAX_QUEUED_PACKETS:
            for _ in range(self.clear("the video comes faster than it can be decoded")):
                self.health.note_image()
                self.health.count("dropped")
        self.packets.append(packet)
        self.thread.submit(self._decode_next)

    def clear(self, cause: str) -> int:
        """Return how many packets were waiting."""
        with self.lock:
            count = len(self.packets)
            self.packets.clear()
            self.gap = cause
        return count

    def _decode_next(self) -> None:
        with self.lock:
            if not self.packets:
                return
            packet = self.packets.popleft()
            if self.gap:
                self.decoder.interrupt(self.gap)
                self.gap = ""
        try:
            for _, picture in self.decoder.decode(packet, next(self.numbers)):
                self.deliver(picture)
        except TrackerError as error:
            self._reject(str(error))

    def _reject(self, cause: str) -> None:
        self.health.note_image()
        self.health.count("rejected")
        self.health.warn("image", f"dropping an image: {cause}")
