"""What kind of 3D scene to generate."""

from dataclasses import dataclass

import numpy as np

from planet_tracker_ros.training.scenes.randomness import log_uniform


@dataclass(frozen=True)
class Theme:
    viewpoint: str  # robot, car, mast or drone
    focal: float  # in image widths
    person_pixels: float  # the height of a person at the usual distance
    people: float  # share of the cast
    vehicles: float  # share of the rest

    @staticmethod
    def random(rng: np.random.Generator) -> "Theme":
        viewpoint = str(rng.choice(["robot", "car", "mast", "drone"], p=[0.47, 0.16, 0.25, 0.12]))
        if viewpoint == "car":
            people = float(rng.choice([0.1, 0.6], p=[0.8, 0.2]))
            return Theme(
                viewpoint, log_uniform(rng, 0.55, 1.5), log_uniform(rng, 22, 55), people, 0.9
            )
        focal = log_uniform(rng, 0.55, 1.2) if rng.random() < 0.7 else log_uniform(rng, 1.2, 3.2)
        tiny = rng.random() < (0.5 if viewpoint == "drone" else 0.05)
        pixels = log_uniform(rng, 14, 32) if tiny else log_uniform(rng, 32, 160)
        people = float(rng.choice([0.1, 0.7, 1.0], p=[0.13, 0.2, 0.67]))
        return Theme(viewpoint, focal, pixels, people, 0.5 * (pixels < 50))
