"""The public sequences that the project is measured on, and how one is measured."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from planet_tracker_ros.evaluation.positions import match_centres, position_scores
from planet_tracker_ros.evaluation.scores import count, tracking_scores
from planet_tracker_ros.evaluation.tracked import read_tracked
from planet_tracker_ros.evaluation.truth import read_truth
from planet_tracker_ros.replay.footage import Rig
from planet_tracker_ros.replay.inputs import Reading, open_recording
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
        return open_recording(data / self.name / self.source, settings, Reading(Rig(self.rate)))

    def score(self, data, results):
        truth, tracked = read_truth(data / self.name / "gt" / "gt.txt"), read_tracked(results)
        positions = position_scores([match_centres(truth, tracked)])
        return tracking_scores([count(truth, tracked)[""]]) | positions

    def measure(self, data, changes, alter=lambda tracker: None):
        settings = self.settings(data).changed(changes)
        tracker = load_tracker(settings)
        alter(tracker)
        with tempfile.TemporaryDirectory() as out:
            track_recording(self.open(data, settings), tracker, Path(out))
            return self.score(data, Path(out))


PETS, MOT16 = Sequence("PETS09-S2L1", "video.avi", rate=7), Sequence("MOT16-11", "video.mp4")
PAN, KITTI, HALL = (
    Sequence("PETS09-pan", geometry="ground"),
    Sequence("KITTI-drive"),
    Sequence("hall-rgbd"),
)
GROUPS = {"image only": [PETS, MOT16], "bags": [PAN, KITTI, HALL]}
SEQUENCES = [sequence for group in GROUPS.values() for sequence in group]
