"""What every command does around its work: plain logs, and faults as one line."""

import logging
import os
import sys
from collections.abc import Callable

from planet_tracker_ros.errors import TrackerError


def run_command(command: Callable[[], None], interrupted: int = 130) -> int:
    """Return the exit status."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("planet_tracker_ros").setLevel(logging.INFO)
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    try:
        command()
    except (TrackerError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return interrupted
    return 0
