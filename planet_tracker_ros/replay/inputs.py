"""Opens whatever a user names as input."""

from pathlib import Path

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.replay.bag import Bag, is_bag
from planet_tracker_ros.replay.footage import ImageFolder, Rig, Video
from planet_tracker_ros.replay.recording import Recording
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics


def open_recording(
    path: Path, settings: Settings, rig: Rig | None = None, topics: Topics | None = None
) -> Recording:
    rig, topics = rig or Rig(), topics or Topics()
    sensor = settings.geometry if settings.geometry in ("depth", "cloud") else None
    if not path.exists():
        raise TrackerError(f"{path} does not exist")
    if is_bag(path):
        if rig.rate or rig.camera or rig.pose:
            raise TrackerError("--fps, --camera and --pose are not for a bag, which has its own")
        bag = Bag(path, settings, topics)
        if sensor and not getattr(bag.topics, sensor):
            raise TrackerError(f"geometry is {sensor}, and {path} has no {sensor} topic")
        if settings.detector == "topic" and not bag.topics.proposals:
            raise TrackerError(f"detector is topic, and {path} has no Detection2DArray topic")
        return bag
    if topics != Topics() or settings.detector == "topic":
        raise TrackerError(f"{path} is not a bag, so it has no topics")
    if sensor:
        raise TrackerError(f"geometry is {sensor}, which needs a bag, and {path} is not one")
    if (settings.geometry == "ground" or rig.pose) and not (rig.camera and rig.pose):
        raise TrackerError("placing objects on the ground needs both --camera and --pose")
    if settings.geometry == "monocular" and not rig.camera:
        raise TrackerError("geometry is monocular, which needs --camera")
    return ImageFolder(path, rig) if path.is_dir() else Video(path, rig)
