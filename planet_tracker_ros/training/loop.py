"""The training loop that every stage shares."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from typing import Any

import torch

from planet_tracker_ros.errors import TrackerError
from planet_tracker_ros.training.optimizer import Optimizer

REPORT_SECONDS = 30
logger = logging.getLogger(__name__)


def fit(
    optimizer: Optimizer, batches: Iterable[Any], seconds: float, save: Callable[[], None]
) -> None:
    """Learn for `seconds`, counted from the first step. Report and `save` every so often."""
    start = reported = math.inf
    history = []
    for batch in batches:
        figures = optimizer.step(batch, max(0, time.monotonic() - start) / seconds)
        history.append(torch.stack(list(figures.values())))
        now = time.monotonic()
        start, reported = min(start, now), min(reported, now)
        if now - reported > REPORT_SECONDS or now - start > seconds:
            means = dict(zip(figures, torch.stack(history).mean(0).tolist(), strict=True))
            if not math.isfinite(means["loss"]):
                raise TrackerError(
                    f"the loss is not finite by step {optimizer.steps}: lower --learning-rate"
                )
            summary = " ".join(f"{name} {mean:.3f}" for name, mean in means.items())
            logger.info(
                "step %d, %.0f s left: %s", optimizer.steps, max(0, start + seconds - now), summary
            )
            save()
            history, reported = [], now
        if now - start > seconds:
            return
