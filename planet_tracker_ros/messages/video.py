"""H.264 and H.265 packets to images. Each builds on earlier ones, so none may be passed over."""

import re
from collections import deque
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.messages.making import Make
from planet_tracker_ros.messages.pixels import MOST_PIXELS
from planet_tracker_ros.messages.stamps import nanoseconds_of

# Publishers name the codec, or the encoder: h264, libx264, hevc_nvenc, "h264;yuv420p;bgr8;rgb8".
CODECS = {"h264": re.compile(r"264|avc", re.I), "hevc": re.compile(r"265|hevc", re.I)}
MAX_PENDING = 32  # packets; no codec holds a picture back for longer
DAMAGED = "the video is damaged"
NO_KEY_FRAME = "the video has not yet had a key frame"


class Packet(NamedTuple):
    header: Any
    format: str
    data: Any


def as_packet(message: Any, make: Make) -> Packet | None:
    """From an FFMPEGPacket, a CompressedVideo, or a CompressedImage that holds video."""
    if hasattr(message, "pts"):
        return Packet(message.header, message.encoding, message.data)
    if not hasattr(message, "format"):
        return None
    if hasattr(message, "timestamp"):
        header = make("std_msgs/Header", stamp=message.timestamp, frame_id=message.frame_id)
        return Packet(header, message.format, message.data)
    return Packet(message.header, message.format, message.data) if _codec(message.format) else None


class Picture:
    """Stands in for an Image. Only one that is used is converted to RGB."""

    encoding = "rgb8"
    is_bigendian = 0

    def __init__(self, header: Any, frame: Any) -> None:
        self.header = header
        self.frame = frame
        self.width = frame.width
        self.height = frame.height
        self.step = 3 * frame.width

    @cached_property
    def data(self) -> Any:
        return self.frame.to_ndarray(format="rgb24").ravel()


class VideoDecoder:
    """Pictures come in the order of showing, and are given the packets' numbers in turn.

    `lost(number, cause)` hears of each packet that gives none.
    """

    def __init__(self, lost: Callable[[int, str], None]) -> None:
        self.lost = lost
        self.context: Any = None
        self.pending: dict[int, Packet] = {}  # by number
        self.numbers: deque[int] = deque()  # one for each of those, in order
        self.fault = NO_KEY_FRAME  # why pictures are withheld until the next key frame

    def decode(self, packet: Packet, number: int) -> list[tuple[int, Picture]]:
        import av  # a robot that runs an exported model need not have it

        if not (codec := _codec(packet.format)):
            raise TrackerError(
                f"the video is {packet.format!r}: republish it as H.264, H.265 or images"
            )
        if not self.context or self.context.name != codec:
            self.context = av.CodecContext.create(codec, "r")
            self.context.options = {"max_pixels": str(MOST_PIXELS)}
        self.pending[number] = packet
        self.numbers.append(number)
        self._give_up(list(self.pending)[:-MAX_PENDING])
        if not len(packet.data):  # to the codec, an empty packet would end the stream
            self.interrupt(DAMAGED)
            return []
        coded = av.Packet(len(packet.data))
        coded.update(bytes(packet.data))
        coded.pts = number
        return self._pictures(coded)

    def interrupt(self, cause: str) -> None:
        """Packets are missing, so what follows would be smeared."""
        self.fault = self.fault or f"{cause}, and it has had no key frame since"
        if self.context:
            self.context.flush_buffers()

    def flush(self) -> list[tuple[int, Picture]]:
        """At the end of the stream."""
        pictures = self._pictures(None) if self.context else []
        self._give_up(list(self.pending))
        return pictures

    def _pictures(self, coded: Any) -> list[tuple[int, Picture]]:
        import av

        try:
            frames = self.context.decode(coded)
        except av.FFmpegError:
            self.interrupt(DAMAGED)
            return []
        pictures = []
        for frame in frames:
            # FFmpeg's H.264 gives nothing until it has recovered, which may take no key frame.
            recovered = frame.key_frame or self.context.name == "h264"
            if frame.is_corrupt:
                self.interrupt(DAMAGED)
                break
            if (recovered or not self.fault) and frame.pts in self.pending:
                packet = self.pending.pop(frame.pts)
                shown = nanoseconds_of(packet), frame.pts
                earlier = (n for n, p in self.pending.items() if (nanoseconds_of(p), n) < shown)
                self._give_up(list(earlier))
                self.fault = ""
                pictures.append((self.numbers.popleft(), Picture(packet.header, frame)))
        return pictures

    def _give_up(self, numbers: list[int]) -> None:
        for number in numbers:
            del self.pending[number]
            self.lost(self.numbers.popleft(), self.fault or "its packet holds no picture")


def _codec(text: str) -> str:
    return next((name for name, pattern in CODECS.items() if pattern.search(text)), "")
