"""A training run's settings."""

from dataclasses import dataclass, field

from planet_tracker_ros.network.architecture import Architecture


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture = field(default_factory=Architecture)
    image_size: tuple[int, int] = (384, 288)
    objects: int = 14
    clip_length: int = 7
    spatial: bool = False  # only scenes with depth or a ground plane
    batch_size: int = 16
    learning_rate: float = 2e-3
    teacher: str = "facebook/dinov2-small"
    rehearsal_runtime: str = "openvino"
    seed: int = 0


RECIPES = {
    "gpu": Recipe(),
    "cpu": Recipe(batch_size=2, learning_rate=1.5e-3),
}
