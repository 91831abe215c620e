"""One colour for each identity, the same in RViz and in videos."""

import colorsys

GOLDEN_RATIO = 0.618034


def colour_of(identity: int) -> tuple[float, float, float]:
    """Red, green and blue from 0 to 1. Consecutive identities are far apart in hue."""
    return colorsys.hsv_to_rgb(identity * GOLDEN_RATIO % 1, 0.75, 1.0)
