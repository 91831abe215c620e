"""Generated pictures, for calibrating int8 and for checking a GPU."""

import cv2
import numpy as np

LEAVES = 6000


def dead_leaves(seed: int, width: int, height: int) -> np.ndarray:
    """Overlapping shapes of every size, which have the statistics of photographs."""
    rng, image = np.random.default_rng(seed), np.zeros((height, width, 3), np.uint8)
    radii = [width + height, *rng.uniform(30, 200, 30), *(2 / rng.uniform(1e-4, 1, LEAVES) ** 0.5)]
    saturation = rng.uniform(5, 50)
    for radius in radii:
        colour = (rng.uniform(0, 255) + rng.normal(0, saturation, 3)).clip(0, 255)
        centre, axes = (
            rng.integers([width, height]),
            [int(radius * rng.uniform(0.3, 2)), int(radius)],
        )
        angle = rng.uniform(0, 180)
        cv2.ellipse(image, centre.tolist(), axes, angle, 0, 360, colour.tolist(), -1, cv2.LINE_AA)
    return image
