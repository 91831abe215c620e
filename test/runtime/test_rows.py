import numpy as np
import pytest
from helpers import MODEL, clip_on, engine

from planet_tracker_ros.network.records import DetectQueries
from planet_tracker_ros.runtime import rows
from planet_tracker_ros.runtime.engine import Engine


@pytest.mark.parametrize("seed", range(20))
def test_every_active_row_comes_back_in_its_place(seed):
    rng = np.random.default_rng(seed)
    sizes, fullness = rng.integers(1, 200, 2), rng.random() ** 2
    records = [
        DetectQueries(rng.random(n) < fullness, rng.random((n, 4)), rng.random(n)) for n in sizes
    ]
    for record, chosen in zip(records, rows.choose(records, rows.SHARES), strict=True):
        boxes = rows.scatter(rows.gather([record], [chosen])[1], [chosen], [len(record.active)])
        np.testing.assert_array_equal(boxes[record.active], record.boxes[record.active])


def test_the_smaller_size_changes_no_track():
    small, whole = (Engine(MODEL, engine("torch").runtime) for _ in range(2))
    whole.shares = rows.WHOLE
    np.testing.assert_allclose(clip_on(small), clip_on(whole), atol=0.01)
    assert {step for step, _ in small.programs.keys() & whole.programs.keys()} == {"encode", "seed"}
