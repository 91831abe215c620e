"""Every sequence with the real detector, in each precision that is named."""

import sys
from pathlib import Path

from accuracy import COLUMNS, print_table, row_of
from sequences import KITTI, SEQUENCES

from planet_tracker_ros.settings import Settings


def measure(sequence, data, precision):
    wanted = "car" if sequence is KITTI else "person"
    changes = {"detector": Settings.detector, "classes": wanted, "precision": precision}
    return sequence.measure(data, changes)


if __name__ == "__main__":
    data, precisions = Path(sys.argv[1]), sys.argv[2:] or ["auto"]
    rows = (row_of(p, {each: measure(each, data, p) for each in SEQUENCES}) for p in precisions)
    print_table(COLUMNS, rows)
