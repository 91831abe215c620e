"""The files that a run reads: no output may replace them, and its tracks depend on them."""

from pathlib import Path

from planet_tracker_ros.bags.files import is_bag, storage_files
from planet_tracker_ros.replay.footage import image_files
from planet_tracker_ros.replay.inputs import recordings_in
from planet_tracker_ros.replay.kitti import beside, is_kitti
from planet_tracker_ros.results.summary import BAG, VIDEO, results_in
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.assembly import checkpoint_of

MODEL_FILES = ("*.safetensors", "*.onnx", "*.bin", "*.xml", "*config.json", "model.json")


def source_recordings(folder: Path) -> list[Path]:
    """The bags and videos directly inside it, but for those that a run of ours wrote."""
    results = results_in(folder, (VIDEO, BAG))
    return [path for path in recordings_in(folder) if path not in results]


def source_in(path: Path) -> Path:
    """The one recording that a folder stands for, or else the path itself."""
    if not path.is_dir() or is_bag(path) or (path / "img1").is_dir() or len(image_files(path)) > 1:
        return path
    inside = source_recordings(path) or recordings_in(path)
    return inside[0] if len(inside) == 1 else path


def recording_files(path: Path) -> list[Path]:
    path = source_in(path)
    if is_bag(path):
        files = [part for file in storage_files(path) for part in (file, Path(f"{file}-wal"))]
    elif path.is_dir():
        images = path / "img1" if (path / "img1").is_dir() else path
        files = [*image_files(images), images.parent / "seqinfo.ini", path / "seqinfo.ini"]
        if is_kitti(path):
            scans = sorted(beside(path, "velodyne", "").glob("*.bin"))
            files += [beside(path, "calib"), beside(path, "oxts"), *scans]
    else:
        files = [path, path.with_name("seqinfo.ini")]
    return [file for file in files if file.is_file()]


def settings_files(settings: Settings) -> list[Path]:
    """The tracker's model, and a detector, a det.txt or a depth model that is on disk."""
    others = (Path(name).expanduser() for name in (settings.detector, settings.depth_model))
    files = []
    for path in (checkpoint_of(settings), *others):
        files += [path, *(file for pattern in MODEL_FILES for file in sorted(path.glob(pattern)))]
    return [file for file in files if file.is_file()]
