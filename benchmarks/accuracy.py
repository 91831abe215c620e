"""Prints the tables of accuracy in docs/results.md."""

import argparse
import tempfile
from pathlib import Path

import alterations
import generated
import numpy as np
from retrain import MINUTES, VARIANTS, retrain
from sequences import GROUPS, HALL, MOT16, SEQUENCES

from planet_tracker_ros.cache import cache_folder
from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.tracker.assembly import SHIPPED_MODEL
from planet_tracker_ros.training.scenes.stills import Stills

BAGS, PAIR = GROUPS["bags"], GROUPS["image only"]
SPARSE = {"detector_period": 0.25}
COLUMNS = ["", *(sequence.name for sequence in SEQUENCES), *GROUPS, "Metres, on each bag"]
PLACES = ["metres", "metres_p95", "in_ellipse", "velocity_error", "still_speed"]


def print_table(columns, rows):
    for row in ([columns, ["---"] * len(columns)], rows):
        for cells in row:
            print("|", " | ".join(cells), "|", flush=True)
    print()


def row_of(name, scores):
    """Cells of mean HOTA / switches, from the scores of each sequence that was run."""
    cells = [name]
    for group in [*([sequence] for sequence in SEQUENCES), *GROUPS.values()]:
        found = [scores[sequence] for sequence in group if sequence in scores]
        hota, switches = (sum(each[key] for each in found) for key in ("HOTA", "switches"))
        cells.append(f"{hota / len(group):.1f} / {switches}" if len(found) == len(group) else "")
    placed = [scores[bag]["metres"] for bag in BAGS if "metres" in scores.get(bag, ())]
    return [*cells, ", ".join(f"{metres:.2f}" for metres in placed)]


class Parts:
    def __init__(self, data, changes, retrained):
        self.data, self.changes, self.retrained = data, changes, retrained

    def run(self, changes, sequences=SEQUENCES, alter=lambda tracker: None):
        return {each: each.measure(self.data, self.changes | changes, alter) for each in sequences}

    def ours(self):
        scores = self.run({})
        print_table(
            COLUMNS, [row_of("Ours", scores), row_of("`detector_period=0.25`", self.run(SPARSE))]
        )
        rows = (
            [bag.name, *(f"{scores[bag].get(key, np.nan):.3g}" for key in PLACES)] for bag in BAGS
        )
        print_table(["", *PLACES], rows)

    def peers(self):
        from peers import PEERS, measure_peer

        rows = (
            row_of(name, {s: measure_peer(name, s, self.data) for s in SEQUENCES}) for name in PEERS
        )
        print_table(COLUMNS, rows)

    def switched_off(self):
        with tempfile.TemporaryDirectory() as folder:
            model = self.changes.get("model") or shipped_file(SHIPPED_MODEL)
            runs = {
                "`geometry=none`": ({"geometry": "none"}, BAGS),
                "`memory_stride=1`": ({"memory_stride": 1}, SEQUENCES),
                "Plain localization": ({}, BAGS, alterations.localize_plainly),
                "No attention mask": ({}, SEQUENCES, alterations.unmask_attention),
                "No motion from images": ({}, PAIR, alterations.ignore_image_motion),
                "The same, at period 0.25": (SPARSE, PAIR, alterations.ignore_image_motion),
                "Blank between detector runs": (
                    SPARSE,
                    [MOT16, HALL],
                    alterations.blank_between_detector_runs,
                ),
                "Tensors shuffled": (
                    {"model": alterations.shuffled(model, Path(folder) / "m")},
                    SEQUENCES,
                ),
            }
            print_table(COLUMNS, (row_of(name, self.run(*run)) for name, run in runs.items()))

    def short_recipe(self):
        models = {name: self.retrained / f"{name}.safetensors" for name in VARIANTS}
        for name, model in models.items():
            if not model.exists():
                retrain(name, self.data, self.retrained, MINUTES)
        rows = (
            row_of(name, self.run({"model": str(model)}, BAGS)) for name, model in models.items()
        )
        print_table(COLUMNS, rows)

    def solids(self):
        stills = generated.with_unseen_objects(Stills(self.data / "coco-stills"), self.data)
        print_table(
            ["", "HOTA / switches", "Ours", "Plain"], generated.solid_rows(stills, self.changes)
        )

    def aerial(self):
        rows = list(generated.aerial_rows(Stills(self.data / "coco-stills"), self.changes))
        print_table(["", "HOTA / switches"], rows)


PARTS = ["ours", "peers", "solids", "aerial", "switched_off", "short_recipe"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument(
        "--retrained",
        type=Path,
        default=cache_folder() / "retrained",
        metavar="DIR",
        help="the short recipe's networks; missing ones are trained",
    )
    options = parser.parse_args()
    changes = dict(assignment.split("=", 1) for assignment in options.set)
    parts = Parts(options.data, changes, options.retrained)
    for part in options.only:
        print(f"## {part}\n")
        getattr(parts, part)()
