"""A training run's settings, from config/recipes."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from planet_tracker_ros.config_files import config_file
from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.architecture import Architecture
from planet_tracker_ros.text_files import read_yaml

# On labelled footage, for detector=none; and on generated scenes, as the shipped weights were.
LABELLED, GENERATED = ("detection", "tbsp", "tala"), ("clips", "centres", "identities")


@dataclass(frozen=True)
class Recipe:
    stages: dict[str, float] = field(
        default_factory=lambda: {"clips": 1.0}
    )  # with shares of the time
    pretrained: bool = False  # whether it starts from the shipped weights
    architecture: Architecture = field(default_factory=Architecture)
    image_size: tuple[int, int] = (384, 288)  # of a clip; from labelled footage, a crop
    objects: int = 14
    clip_length: int = 7
    longest_interval: float = 0.3  # seconds between the frames of a labelled clip
    spatial: bool = False  # only scenes with depth or a ground plane
    batch_size: int = 16  # clips, for each process
    detection_batch_size: int = 16  # pairs of frames
    learning_rate: float = 2e-3
    teacher: str = ""
    rehearsal_runtime: str = "openvino"
    seed: int = 0

    @property
    def is_labelled(self) -> bool:
        return set(self.stages) <= set(LABELLED)


def read_recipe(name: str) -> Recipe:
    """A shipped one, or a file like those."""
    path = config_file("recipe", name)
    values = read_yaml(path)
    try:
        architecture = _filled(Architecture(), values.pop("architecture", {}))
        recipe = replace(_filled(Recipe(), values), architecture=architecture)
        if not recipe.stages or not (recipe.is_labelled or set(recipe.stages) <= set(GENERATED)):
            raise ValueError(f"stages must be among {LABELLED} or among {GENERATED}")
        if len(recipe.image_size) != 2 or any(side % 32 or side < 32 for side in recipe.image_size):
            raise ValueError("image_size must be two multiples of 32")
        if (
            min(
                *recipe.stages.values(),
                recipe.objects,
                recipe.clip_length,
                recipe.batch_size,
                recipe.detection_batch_size,
                recipe.learning_rate,
            )
            <= 0
        ):
            raise ValueError("shares, counts and rates must be above 0")
    except (TypeError, ValueError, AttributeError) as error:
        raise TrackerError(f"{path}: {error}") from error
    return recipe


def _filled(defaults: Any, values: dict[str, Any]) -> Any:
    for unknown in values.keys() - {each.name for each in fields(defaults)}:
        raise ValueError(f"unknown name {unknown!r}")
    return replace(
        defaults, **{name: type(getattr(defaults, name))(v) for name, v in values.items()}
    )
