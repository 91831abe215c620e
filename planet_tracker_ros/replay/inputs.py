"""Opens whatever a user names as input."""

from dataclasses import dataclass, field
from pathlib import Path

from planet_tracker_ros.bags.files import is_bag
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import numeric_order
from planet_tracker_ros.replay.bag import Bag
from planet_tracker_ros.replay.footage import ImageFolder, Rig, Video, image_files
from planet_tracker_ros.replay.kitti import KittiDrive, is_kitti
from planet_tracker_ros.replay.recording import Recording, Span
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.topics import Topics

VIDEO_SUFFIXES = {".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg", ".ts", ".wmv"}


@dataclass(frozen=True)
class Reading:
    """What a user says about how to read an input."""

    rig: Rig = field(default_factory=Rig)
    topics: Topics = Topics()
    span: Span = Span()
    preferred: Topics = field(default=Topics(), repr=False)  # a preset's, where a bag has them


def recordings_in(folder: Path) -> list[Path]:
    """The bags and videos directly inside it."""
    inside = (p for p in sorted(folder.iterdir(), key=numeric_order) if p.name[0] != ".")
    return [path for path in inside if path.suffix.lower() in VIDEO_SUFFIXES or is_bag(path)]


def open_recording(path: Path, settings: Settings, reading: Reading | None = None) -> Recording:
    if not path.exists():
        raise TrackerError(f"{path} does not exist")
    if path.is_dir() and not (
        is_bag(path) or (path / "img1").is_dir() or len(image_files(path)) > 1
    ):
        inside = recordings_in(path)
        if len(inside) > 1:
            names = ", ".join(each.name for each in inside)
            raise TrackerError(
                f"{path} holds several recordings, so name one, or use eval: {names}"
            )
        path = inside[0] if inside else path
    return (_open_bag if is_bag(path) else _open_footage)(path, settings, reading or Reading())


def _open_bag(path: Path, settings: Settings, reading: Reading) -> Recording:
    if reading.rig.rate or reading.rig.camera or reading.rig.pose:
        raise TrackerError("--fps, --camera and --pose are not for a bag, which has its own")
    bag = Bag(path, settings, reading.topics, reading.span, reading.preferred)
    sensor = settings.geometry
    if sensor in ("depth", "cloud") and not getattr(bag.topics, sensor):
        raise TrackerError(f"geometry is {sensor}, and {path} has no {sensor} topic")
    if settings.detector == "topic" and not bag.topics.proposals:
        raise TrackerError(f"detector is topic, and {path} has no Detection2DArray topic")
    return bag


def _open_footage(path: Path, settings: Settings, reading: Reading) -> Recording:
    rig, geometry = reading.rig, settings.geometry
    if reading.topics != Topics() or settings.detector == "topic":
        raise TrackerError(f"{path} is not a bag, so it has no topics")
    if path.is_dir() and is_kitti(path) and geometry != "depth":
        return KittiDrive(path, rig, reading.span)
    if geometry in ("depth", "cloud"):
        raise TrackerError(f"geometry is {geometry}, which needs a bag, and {path} is not one")
    if (geometry == "ground" or rig.pose) and not (rig.camera and rig.pose):
        raise TrackerError("placing objects on the ground needs both --camera and --pose")
    if geometry == "monocular" and not rig.camera:
        raise TrackerError("geometry is monocular, which needs --camera")
    return (ImageFolder if path.is_dir() else Video)(path, rig, reading.span)
