"""The tracker: `Tracker.update(frame)` and `Tracker.reset()`."""

from planet_tracker_ros.tracker.assembly import load_tracker
from planet_tracker_ros.tracker.tracker import Tracker
from planet_tracker_ros.tracker.tracks import Result, Track

__all__ = ["Result", "Track", "Tracker", "load_tracker"]
