"""The training loop that every stage shares, with its checkpoints and curves."""

import itertools
import logging
import math
import os
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.network.checkpoint import save_checkpoint
from planet_tracker_ros.network.model import TrackerNetwork
from planet_tracker_ros.training.optimizer import Optimizer
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.state import Progress, save_state
from planet_tracker_ros.training.team import Team

MODEL, STATE = "model.safetensors", "state.safetensors"
SAVE_SECONDS, SAVES = 30, 5  # a short fit is saved at least that many times
WARM_UP = 24  # steps; their pace decides how many fit the time
Draw = Callable[[np.random.Generator], Any]  # gives a random batch
logger = logging.getLogger(__name__)


class Batches(Dataset):
    """Each depends only on its step, so a resumed run sees the same ones."""

    def __init__(self, draw: Draw, seeds: list[int]) -> None:
        self.draw, self.seeds = draw, seeds

    def __getitem__(self, step: int) -> Any:
        return self.draw(np.random.default_rng([*self.seeds, step]))


def loader(batches: Batches, first: int = 0, helpers: bool = True) -> DataLoader:
    """Endless. With `helpers`, this process's share of the other cores makes the batches."""
    cv2.setNumThreads(0)  # a forked worker would wait forever for OpenCV's threads
    spare = (len(os.sched_getaffinity(0)) - 1) // int(os.getenv("LOCAL_WORLD_SIZE", 1))
    return DataLoader(batches, None, sampler=itertools.count(first), num_workers=spare * helpers)


class Run:
    def __init__(
        self,
        folder: Path,
        network: TrackerNetwork,
        recipe: Recipe,
        team: Team,
        progress: Progress,
        saved: dict[str, Tensor],
    ) -> None:
        self.folder, self.network, self.recipe, self.team = folder, network, recipe, team
        self.progress, self.saved = progress, saved
        self.fixed_steps: int | None = None  # for each fit of this stage, in place of its seconds
        self.later_seconds = 0.0  # that the stages after this one have
        self.curves = SummaryWriter(str(folder / "curves")) if team.leads else None

    def fit(
        self,
        name: str,
        objective: nn.Module,
        draw: Draw,
        seconds: float,
        rate: float,
        on_cpu: bool = False,
    ) -> None:
        """`rate` is the peak, as a multiple of the recipe's. `on_cpu` is for ragged batches."""
        team, planned = self.team, self.progress.planned
        optimizer = Optimizer(
            objective,
            rate * self.recipe.learning_rate,
            replace(team, device=torch.device("cpu")) if on_cpu else team,
        )
        first = self.progress.steps.get(name, 0)
        seeds = [self.recipe.seed, team.rank, *name.encode()]
        if self.fixed_steps:
            planned[name] = self.fixed_steps
        if first >= planned.get(name, math.inf):
            return
        if first:
            optimizer.restore(self.saved)
        batches = loader(Batches(draw, seeds), first, helpers=not on_cpu)
        history, paces = [], list[float]()
        saved_at = stepped_at = time.monotonic()
        for step, batch in enumerate(batches, first + 1):
            torch.manual_seed(np.random.SeedSequence([*seeds, step]).generate_state(1)[0])
            figures = optimizer.step(batch, _rate_share(step, planned.get(name, math.inf)))
            history.append(torch.stack(list(figures.values())))
            paces = [*paces[-50:], time.monotonic() - stepped_at]
            stepped_at, pace = time.monotonic(), float(np.median(paces))
            if name not in planned and (step >= WARM_UP or team.leaders(step * pace > seconds)):
                planned[name] = team.leaders(max(step, int(seconds / pace)))
            total = planned.get(name, math.inf)
            if (
                step >= total
                or step % math.ceil(min(total / SAVES, 1e9)) == 0
                or stepped_at - saved_at > SAVE_SECONDS
            ):
                means = dict(zip(figures, torch.stack(history).mean(0).tolist(), strict=True))
                self._report(
                    name, step, means, seconds if total == math.inf else (total - step) * pace
                )
                self.progress.steps[name] = step
                self.save(optimizer.tensors())
                history, saved_at = [], stepped_at
            if step >= total:
                return

    def save(self, tensors: dict[str, Tensor] | None = None) -> None:
        if self.team.leads:
            weights = {f"network.{name}": part for name, part in self.network.state_dict().items()}
            save_state(self.folder / STATE, self.progress, weights | (tensors or {}))
            save_checkpoint(self.network, self.folder / MODEL)

    def plot(self, group: str, step: int, values: dict[str, float]) -> None:
        if self.curves:
            for name, value in values.items():
                self.curves.add_scalar(f"{group}/{name}", value, step)
            self.curves.flush()

    def _report(self, name: str, step: int, means: dict[str, float], seconds_left: float) -> None:
        if not math.isfinite(means["loss"]):
            raise TrackerError(
                f"the loss is not finite by step {step} of {name}: lower --learning-rate"
            )
        self.plot(name, step, means)
        if self.team.leads:
            total = self.progress.planned.get(name, "?")
            minutes = (seconds_left + self.later_seconds) / 60
            summary = " ".join(f"{figure} {mean:.3f}" for figure, mean in means.items())
            logger.info("%s %d/%s, %.1f min left: %s", name, step, total, minutes, summary)


def _rate_share(step: int, total: float) -> float:
    return max(0.01, min(step / min(WARM_UP, total / 4), 1, (1 - step / total) / 0.7))
