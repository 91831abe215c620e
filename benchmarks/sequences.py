"""The public sequences that the project is measured on."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from planet_tracker_ros.evaluation.scores import position_errors, tracking_scores
from planet_tracker_ros.replay.footage import Rig
from planet_tracker_ros.replay.inputs import open_recording
from planet_tracker_ros.replay.recording import Recording
from planet_tracker_ros.settings import Settings


@dataclass(frozen=True)
class Sequence:
    """A folder with the input, gt/gt.txt, det/det.txt and, for a bag, gt/centers.csv."""

    name: str
    source: str = "bag"
    rate: float | None = None
    geometry: str = "auto"

    def settings(self, data: Path) -> Settings:
        return Settings(detector=str(data / self.name / "det" / "det.txt"), geometry=self.geometry)

    def open(self, data: Path, settings: Settings) -> Recording:
        return open_recording(data / self.name / self.source, settings, Rig(self.rate))

    def score(self, data: Path, results: Path, frames: int) -> dict[str, float]:
        truth = data / self.name / "gt"
        scores = tracking_scores(truth / "gt.txt", results, frames)
        if self.source == "bag":
            errors = position_errors(truth / "gt.txt", truth / "centers.csv", results)
            if len(errors):
                scores["metres"] = float(np.median(errors))
        return scores


MOT16 = Sequence("MOT16-11", "video.mp4")
PAN, HALL = Sequence("PETS09-pan", geometry="ground"), Sequence("hall-rgbd")
GROUPS = {
    "image only": [Sequence("PETS09-S2L1", "video.avi", rate=7), MOT16],
    "bags": [PAN, Sequence("KITTI-drive"), HALL],
}
