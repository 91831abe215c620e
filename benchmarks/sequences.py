"""The public sequences that the project is measured on, and how one is measured."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from planet_tracker_ros.evaluation.positions import match_centres, position_scores
from planet_tracker_ros.evaluation.scores import tracking_scores
from planet_tracker_ros.replay.footage import Rig
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.replay.run import track_recording
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker import load_tracker


@dataclass(frozen=True)
class Sequence:
    """A folder with the input, gt/gt.txt, det/det.txt and, for a bag, gt/centers.csv."""

    name: str
    source: str = "bag"
    rate: float | None = None
    geometry: str = "auto"

    def settings(self, data):
        return Settings(detector=str(data / self.name / "det" / "det.txt"), geometry=self.geometry)

    def open(self, data, settings):
        return open_recording(data / self.name / self.source, settings, Rig(self.rate))

    def score(self, data, results, frames):
        truth = data / self.name / "gt"
        scores = tracking_scores(truth / "gt.txt", results, frames)
        if self.source == "bag" and (results / "tracks.csv").exists():
            scores |= position_scores(
                match_centres(truth / "gt.txt", truth / "centers.csv", results)
            )
        return scores

    def measure(self, data, changes, alter=lambda tracker: None):
        settings = self.settings(data).changed(changes)
        tracker = load_tracker(settings)
        alter(tracker)
        with tempfile.TemporaryDirectory() as out:
            summary = track_recording(self.open(data, settings), tracker, Path(out))
            return self.score(data, Path(out), summary["frames"])


PETS, MOT16 = Sequence("PETS09-S2L1", "video.avi", rate=7), Sequence("MOT16-11", "video.mp4")
PAN, KITTI, HALL = (
    Sequence("PETS09-pan", geometry="ground"),
    Sequence("KITTI-drive"),
    Sequence("hall-rgbd"),
)
GROUPS = {"image only": [PETS, MOT16], "bags": [PAN, KITTI, HALL]}
SEQUENCES = [sequence for group in GROUPS.values() for sequence in group]
