"""Random draws that the scenes share."""

import numpy as np


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


class Sway:
    """Smooth random signals of time, each with a deviation of about 1."""

    def __init__(self, rng: np.random.Generator, count: int, hertz: float) -> None:
        self.rates = 2 * np.pi * hertz * rng.uniform(0.3, 1.7, (count, 3))
        self.phases = rng.uniform(0, 2 * np.pi, (count, 3))

    def __call__(self, time: float | np.ndarray) -> np.ndarray:
        """Times [...] to values [..., count]."""
        return 0.8 * np.sin(np.multiply.outer(time, self.rates) + self.phases).sum(-1)


def clothing_colour(rng: np.random.Generator) -> np.ndarray:
    """Mostly dark or dull, as in a real crowd."""
    brightness = rng.uniform(10, 70) if rng.random() < 0.5 else rng.uniform(50, 240)
    return (brightness * np.exp(rng.normal(0, rng.choice([0.05, 0.2, 0.6]), 3))).clip(0, 255)
