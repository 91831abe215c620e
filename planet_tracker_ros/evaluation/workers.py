"""Does one job for each sequence, here or on a Ray cluster. A job that fails, fails alone."""

import logging
import multiprocessing
import os
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from planet_tracker_ros.errors import TrackerError, first_line
from planet_tracker_ros.shell import set_up_logs

MOST_JOBS = 4  # by default; each takes about a gigabyte
RAY_CORES = 2  # for each job


@dataclass(frozen=True)
class Failure:
    cause: str


Job = Callable[[Any], Any]
Workers = Callable[[Job, Sequence[Any]], Iterator[Any]]  # gives results or Failures, in order


@contextmanager
def workers(jobs: int | None, ray_address: str) -> Iterator[Workers]:
    if not ray_address:
        yield partial(_here, jobs)
        return
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
    except ImportError as error:
        raise TrackerError("--ray needs Ray: pip install ray") from error
    try:
        ray.init(ray_address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise TrackerError(f"cannot reach Ray at {ray_address}: {first_line(error)}") from error
    try:
        yield partial(_on_ray, ray)
    finally:
        ray.shutdown()


def _here(jobs: int | None, job: Job, items: Sequence[Any]) -> Iterator[Any]:
    cores = sorted(os.sched_getaffinity(0))
    count = min(len(items), jobs or min(len(cores), MOST_JOBS))
    if count <= 1:
        yield from (_attempt(job, item) for item in items)
        return
    shares: queue.SimpleQueue[list[int]] = queue.SimpleQueue()
    for index in range(count):
        shares.put(cores[index::count] or cores)

    def in_a_process(item: Any) -> Any:
        """One of its own, so that a crash takes no other job with it."""
        share, context = shares.get(), multiprocessing.get_context("spawn")
        try:
            with ProcessPoolExecutor(1, context, os.sched_setaffinity, (0, share)) as process:
                return process.submit(_remotely, job, item).result()
        except RuntimeError as error:
            return Failure(f"its process died: {first_line(error)}")
        finally:
            shares.put(share)

    with ThreadPoolExecutor(count) as threads:
        yield from threads.map(in_a_process, items)


def _on_ray(ray: Any, job: Job, items: Sequence[Any]) -> Iterator[Any]:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    cores = min(RAY_CORES, max(node.get("CPU", 0) for node in nodes)) or 1
    gpus = 1 / MOST_JOBS if any(node.get("GPU") for node in nodes) else 0
    task = ray.remote(num_cpus=cores, num_gpus=gpus, max_calls=1, max_retries=1)(_remotely)
    for result in [task.remote(job, item) for item in items]:
        try:
            yield ray.get(result)
        except ray.exceptions.RayError as error:
            yield Failure(f"Ray: {str(error).strip().splitlines()[-1]}")


def _remotely(job: Job, item: Any) -> Any:
    set_up_logs(logging.WARNING)
    return _attempt(job, item)


def _attempt(job: Job, item: Any) -> Any:
    try:
        return job(item)
    except (TrackerError, OSError) as error:
        return Failure(str(error))
    except Exception as error:
        return Failure(f"{type(error).__name__}: {first_line(error)}")
