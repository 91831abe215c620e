"""DecoderTracker's three stages."""

from functools import partial

from planet_tracker_ros.training.clips import batch_of
from planet_tracker_ros.training.labelled.clips import ClipMaker
from planet_tracker_ros.training.labelled.library import Library
from planet_tracker_ros.training.labelled.objectives import TalaObjective, TbspObjective
from planet_tracker_ros.training.run import Run
from planet_tracker_ros.training.teacher import distillation_for

RATES = {"detection": 1.0, "tbsp": 0.4, "tala": 0.3}  # multiples of the recipe's


def train_on_labels(stage: str, run: Run, library: Library, seconds: float) -> None:
    recipe, network = run.recipe, run.network
    length, size = (
        (1, recipe.detection_batch_size)
        if stage == "detection"
        else (recipe.clip_length, recipe.batch_size)
    )
    if not any(footage.centres for footage in library.training):
        # Weight decay would wear away what these parts know.
        for part in (network.lifting, network.localization):
            part.requires_grad_(False)
    kind = TbspObjective if stage == "tbsp" else TalaObjective
    objective = kind(network.train(), distillation_for(recipe, network))
    clips = ClipMaker(library.training, recipe, length, network.architecture.image_area)
    run.fit(stage, objective, partial(batch_of, clips, size), seconds, RATES[stage])
