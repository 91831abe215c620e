"""TrackEval's scores under MOT17's rules."""

from pathlib import Path

from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA

QUIET = {"PRINT_CONFIG": False}


def tracking_scores(truth: Path, results: Path, frames: int) -> dict[str, float]:
    """`truth` is a gt.txt, and `results` a folder that holds tracks.txt."""
    dataset = MotChallenge2DBox(
        {
            **QUIET,
            "BENCHMARK": "MOT17",
            "SKIP_SPLIT_FOL": True,
            "GT_FOLDER": str(truth.parent),
            "GT_LOC_FORMAT": "{gt_folder}/" + truth.name,
            "TRACKERS_FOLDER": str(results),
            "TRACKERS_TO_EVAL": [""],
            "TRACKER_SUB_FOLDER": "",
            "SEQ_INFO": {"tracks": frames},
        }
    )
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("", "tracks"), "pedestrian")
    hota = HOTA().eval_sequence(data)
    scores = {name: 100 * float(hota[name].mean()) for name in ("HOTA", "DetA", "AssA")}
    return {**scores, "switches": int(CLEAR(QUIET).eval_sequence(data)["IDSW"])}
