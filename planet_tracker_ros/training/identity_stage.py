"""Trains the ID decoder on the tracker's own runs: first led by the truth, then by its mistakes."""

import logging
import multiprocessing
import os
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch

from planet_tracker_ros.network.checkpoint import save_checkpoint
from planet_tracker_ros.network.id_decoder import IdentityDecoder
from planet_tracker_ros.runtime.choice import open_runtime
from planet_tracker_ros.training.identity_objective import IdentityObjective
from planet_tracker_ros.training.lessons import Lesson, collate
from planet_tracker_ros.training.recipe import Recipe
from planet_tracker_ros.training.rehearsal import Rehearsal
from planet_tracker_ros.training.run import Run
from planet_tracker_ros.training.scenes.footage import Material

ROUNDS = ((0.15, 0.12), (0.38, 0.35))  # shares of the time: rehearsing, then learning
MOST_WORKERS, MOST_LESSONS = 8, 120_000  # each takes memory
BATCH_SIZE = 32
logger = logging.getLogger(__name__)


def train_identities(run: Run, folders: Sequence[Path], seconds: float) -> None:
    network, recipe = run.network, run.recipe
    lessons: list[Lesson] = []
    cores = sorted(os.sched_getaffinity(0))[:MOST_WORKERS]
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = Path(scratch) / "frozen.safetensors"
        save_checkpoint(network, checkpoint)
        for index, (rehearsing, learning) in enumerate(ROUNDS):
            pupil = network.identify if index else None
            work = partial(
                rehearse,
                checkpoint,
                folders,
                recipe,
                pupil,
                rehearsing * seconds,
                MOST_LESSONS // len(cores),
            )
            with ProcessPoolExecutor(len(cores), multiprocessing.get_context("spawn")) as pool:
                lessons += [lesson for share in pool.map(work, cores) for lesson in share]
            logger.info("round %d: %d frames to learn from", index + 1, len(lessons))
            objective, draw = IdentityObjective(network.identify), partial(_draw, lessons)
            run.fit(f"identities{index + 1}", objective, draw, learning * seconds, 2, on_cpu=True)


def rehearse(
    checkpoint: Path,
    folders: Sequence[Path],
    recipe: Recipe,
    pupil: IdentityDecoder | None,
    seconds: float,
    most: int,
    core: int,
) -> list[Lesson]:
    """Runs in a process of its own, on one core."""
    os.sched_setaffinity(0, [core])
    os.environ["XDG_CACHE_HOME"] = str(checkpoint.parent)
    torch.set_num_threads(1)
    material = Material.read(folders)
    rng = np.random.default_rng([recipe.seed, core, pupil is None])
    rehearsal = Rehearsal(checkpoint, open_runtime(recipe.rehearsal_runtime, "cpu"), recipe, pupil)
    rehearsal.play(material, rng)  # this one pays for the exports
    end = time.monotonic() + seconds
    while time.monotonic() < end and len(rehearsal.lessons) < most:
        rehearsal.play(material, rng)
    return rehearsal.lessons


def _draw(lessons: list[Lesson], rng: np.random.Generator) -> Lesson:
    return collate([lessons[index] for index in rng.integers(len(lessons), size=BATCH_SIZE)])
