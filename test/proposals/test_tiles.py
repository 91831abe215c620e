import numpy as np
import pytest

from planet_tracker_ros.evaluation.toy_scene import patrol
from planet_tracker_ros.proposals import tiles


@pytest.mark.parametrize("count", range(2, 9))
def test_every_small_box_is_whole_in_a_tile_and_comes_back_in_place(count):
    rng = np.random.default_rng(count)
    boxes = np.hstack([rng.uniform(0.01, 0.99, (500, 2)), rng.uniform(0.002, 0.015, (500, 2))])
    found = np.zeros(len(boxes), bool)
    for window in tiles.windows(count)[1:]:
        local = (boxes - [*window[:2], 0, 0]) / np.tile(window[2:] - window[:2], 2)
        placed, whole = tiles.in_image(local, window)
        np.testing.assert_allclose(placed, boxes)
        assert (np.abs(local[whole, :2] - 0.5) < 0.5).all()
        found |= whole
    assert found.all()


def test_one_tile_is_the_whole_image_and_cuts_nothing():
    (window,), image = tiles.windows(1), patrol().frame(1).image
    assert tiles.crop(image, window).shape == image.shape
    assert tiles.in_image(np.array([[0.5, 0.5, 1.2, 1.2]]), window)[1].all()
