"""What every command does around its work: plain logs, and faults as one line."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from planet_tracker_ros.errors import TrackerError


def set_up_logs(level: int = logging.INFO) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("planet_tracker_ros").setLevel(level)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")


def run_command(command: Callable[[], None]) -> int:
    """Return the exit status."""
    set_up_logs()
    try:
        command()
    except (TrackerError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """Ctrl-C and SIGTERM raise only where the yielded function is called, between two frames."""
    heard: list[int] = []

    def check() -> None:
        if heard:
            raise KeyboardInterrupt

    # Only the main thread may handle signals.
    stops = (signal.SIGINT, signal.SIGTERM) * (
        threading.current_thread() is threading.main_thread()
    )
    before = {stop: signal.signal(stop, lambda number, _: heard.append(number)) for stop in stops}
    try:
        yield check
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler or signal.SIG_DFL)
