"""A training run: its stages, one after the other, into one checkpoint."""

import json
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.files import shipped_file
from planet_tracker_ros.network.checkpoint import load_checkpoint, save_checkpoint
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.replay.inputs import Reading
from planet_tracker_ros.settings import Settings
from planet_tracker_ros.tracker.assembly import SHIPPED_MODEL
from planet_tracker_ros.training.centre_stage import train_centres
from planet_tracker_ros.training.clip_stage import train_on_clips
from planet_tracker_ros.training.identity_stage import train_identities
from planet_tracker_ros.training.labelled.library import read_library
from planet_tracker_ros.training.labelled.stages import train_on_labels
from planet_tracker_ros.training.labelled.validation import validate
from planet_tracker_ros.training.recipe import LABELLED, Recipe
from planet_tracker_ros.training.run import MODEL, STATE, Run
from planet_tracker_ros.training.scenes.footage import Material
from planet_tracker_ros.training.state import Progress, load_state, part_of
from planet_tracker_ros.training.team import Team
from planet_tracker_ros.writing import check_outputs

STAGES: dict[str, Callable[[Run, Any, float], None]] = {
    **{name: partial(train_on_labels, name) for name in LABELLED},
    "clips": train_on_clips,
    "centres": train_centres,
    "identities": train_identities,
}
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    inputs: list[Path]
    validation: list[Path]
    recipe: Recipe
    minutes: float
    steps: int | None  # in place of the minutes
    weights: Path | None
    settings: Settings  # of the tracker that labels
    reading: Reading


def train(
    request: Request, folder: Path, team: Team, started: float, inputs: Iterable[Path] = ()
) -> Progress:
    """Go on with whatever the folder holds of the same request.

    `started` is by time.monotonic, and `inputs` are the files that the options name.
    """
    recipe, (progress, saved) = request.recipe, _progress(request, folder, team, inputs)
    if team.size > 1 and "identities" in recipe.stages:
        raise TrackerError("the identities stage uses every core itself: run it without torchrun")
    data: Any = request.inputs
    if recipe.is_labelled:
        data = read_library(
            request.inputs,
            request.validation,
            request.settings,
            request.reading,
            folder / "data",
            team,
        )
    else:
        Material.locate(request.inputs)
    network = _first_network(request, tuple(data.classes) if recipe.is_labelled else ())
    if saved:
        network.load_state_dict(part_of(saved, "network."))
    run, total = Run(folder, network, recipe, team, progress, saved), sum(recipe.stages.values())
    run.save(saved)
    for index, (name, share) in enumerate(recipe.stages.items()):
        if name in progress.stages:
            continue
        ahead = sum(list(recipe.stages.values())[index:])
        left = _seconds_left(60 * request.minutes, ahead / total, started)
        seconds = left * share / ahead
        run.fixed_steps = request.steps and max(1, round(request.steps * share / total))
        run.later_seconds = 0 if request.steps else left - seconds
        STAGES[name](run, data, seconds)
        network.cpu().eval()
        progress.stages[name] = {}
        if team.leads:
            save_checkpoint(network, folder / f"{name}.safetensors")
            if recipe.is_labelled and (
                scores := validate(folder / f"{name}.safetensors", data.validation)
            ):
                logger.info("after %s, validation HOTA is %.1f", name, scores["HOTA"])
                run.plot("validation", sum(progress.steps.values()), scores)
                progress.stages[name] = scores
        run.save()
    return progress


def _seconds_left(allowed: float, share_ahead: float, started: float) -> float:
    """What labelling or a slow stage took comes off the stages ahead, by up to half."""
    planned, remaining = allowed * share_ahead, allowed - (time.monotonic() - started)
    return max(planned / 2, min(planned, remaining))


def _progress(
    request: Request, folder: Path, team: Team, inputs: Iterable[Path]
) -> tuple[Progress, dict[str, torch.Tensor]]:
    asked = json.loads(json.dumps({**asdict(request), "processes": team.size}, default=str))
    found: tuple[Progress, dict[str, torch.Tensor]] = Progress(asked), {}
    checkpoints = {name: folder / f"{name}.safetensors" for name in request.recipe.stages}
    ours = []
    if (folder / STATE).exists():
        found = load_state(folder / STATE)
        earlier = found[0].request
        for name in ("settings", "reading"):
            earlier[name] = _completed(earlier[name], asked[name])
        if changed := [name for name in asked if asked[name] != earlier.get(name)]:
            raise TrackerError(
                f"{folder} holds a run with other {', '.join(changed)}: choose another --out"
            )
        # A stage's checkpoint is written just before the state says that it is finished.
        begun = list(checkpoints.values())[: len(found[0].stages) + 1]
        ours = [path for path in (folder / STATE, folder / MODEL, *begun) if not path.is_symlink()]
    outputs = [folder / STATE, folder / MODEL, *checkpoints.values()]
    check_outputs(outputs, inputs=inputs, ours=ours, asked=True)
    if ours:
        logger.info("going on with the run in %s", folder)
    team.leaders(None)  # nobody writes until all have read
    return found


def _completed(earlier: Any, asked: Any) -> Any:
    """With what is asked for now, where an earlier release had no such setting or option."""
    if not (isinstance(earlier, dict) and isinstance(asked, dict)):
        return earlier
    return {name: _completed(earlier.get(name, value), value) for name, value in asked.items()}


def _first_network(request: Request, classes: tuple[str, ...]) -> TrackerNetwork:
    """On labelled footage the ID decoder is the shipped one, which reads only relative evidence."""
    recipe = request.recipe
    torch.manual_seed(recipe.seed)
    if not (request.weights or recipe.pretrained or classes):
        return TrackerNetwork(recipe.architecture).eval()
    source = load_checkpoint(request.weights or shipped_file(SHIPPED_MODEL))
    whole = request.weights or recipe.pretrained
    sizes = source.architecture if whole else recipe.architecture
    network = TrackerNetwork(
        replace(sizes, image_area=recipe.architecture.image_area, classes=classes)
    )
    for name, part in source.named_children():
        if name == "identify" or (whole and (name != "anchors" or sizes.classes == classes)):
            getattr(network, name).load_state_dict(part.state_dict())
    return network.eval()
