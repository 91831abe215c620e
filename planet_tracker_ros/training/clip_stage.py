"""Trains everything but the ID decoder, on short generated clips."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from planet_tracker_ros.training.clip_objective import ClipObjective
from planet_tracker_ros.training.clips import batch_of, make_clip
from planet_tracker_ros.training.run import Run
from planet_tracker_ros.training.scenes.footage import Material
from planet_tracker_ros.training.teacher import distillation_for


def train_on_clips(run: Run, folders: Sequence[Path], seconds: float) -> None:
    recipe = run.recipe
    objective = ClipObjective(run.network.train(), distillation_for(recipe, run.network))
    draw = partial(batch_of, partial(make_clip, Material.read(folders), recipe), recipe.batch_size)
    run.fit("clips", objective, draw, seconds, rate=1)
