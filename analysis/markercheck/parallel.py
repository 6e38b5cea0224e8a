"""Runs independent tasks on this computer's cores or on a Dask cluster, with one BLAS thread each."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any, Literal, TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .errors import InputError, check_count

Seed = int | np.random.Generator | None
Workers = Literal["threads", "processes"]
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_WORKER_SECONDS = 60  # How long to wait for a cluster's first worker.
_HELD = Lock()


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded before it can be limited)

    return ThreadpoolController()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Hold BLAS to one thread, which keeps cores from being oversubscribed and rounding repeatable."""
    with ExitStack() as stack:
        if _HELD.acquire(blocking=False):  # Setting the limit is slow, so only the outermost caller does.
            stack.callback(_HELD.release)
            stack.enter_context(_controller().limit(limits=1, user_api="blas"))
        yield


def count_workers(n_jobs: int) -> int:
    """Read `n_jobs` as joblib does, never using more workers than MARKERCHECK_JOBS when that is set."""
    if not isinstance(n_jobs, int) or n_jobs == 0:
        raise InputError(f"n_jobs must be a number of workers, or -1 for every core, not {n_jobs!r}.")
    workers = n_jobs if n_jobs > 0 else max(1, joblib.cpu_count() + 1 + n_jobs)
    return min(workers, int(os.environ.get("MARKERCHECK_JOBS", workers)))


def as_seed(rng: Seed) -> int:
    """Reduce `rng` to one number, from which every stream of an analysis is derived."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**63))
    check_count("The seed", rng, 0, 2**63 - 1)
    return int(rng)


def run_tasks(
    work: Callable[[Task], Outcome],
    tasks: Sequence[Task],
    *,
    n_jobs: int = -1,
    scheduler: str | None = None,
    workers: Workers = "threads",
    progress: str | None = None,
) -> Iterator[Outcome]:
    """Yield ``work(task)`` for each task, in order.

    Threads suit compiled work, which releases the interpreter lock; processes suit Python code.
    `scheduler` is a Dask address that replaces both. `progress` labels a bar that appears on a
    terminal once the work has taken two seconds.
    """
    with single_threaded(), ExitStack() as stack:
        outcomes: Iterator[Outcome]
        if scheduler is None and (len(tasks) < 2 or count_workers(n_jobs) == 1):
            outcomes = map(work, tasks)
        else:
            if scheduler is not None:
                stack.enter_context(_connect(scheduler))
                config = joblib.parallel_config("dask", n_jobs=-1)
            elif workers == "threads":
                config = joblib.parallel_config("threading", n_jobs=count_workers(n_jobs))
            else:
                config = joblib.parallel_config("loky", n_jobs=count_workers(n_jobs), inner_max_num_threads=1)
            stack.enter_context(config)
            # Callers size their tasks; left to itself, joblib would regroup them by the clock.
            parallel = joblib.Parallel(batch_size=1, return_as="generator")
            outcomes = parallel(joblib.delayed(work)(task) for task in tasks)
        if progress:
            outcomes = iter(tqdm(outcomes, progress, len(tasks), leave=False, delay=2, disable=None))
        yield from outcomes


def _connect(scheduler: str) -> AbstractContextManager[Any]:
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError as error:
        raise InputError(
            'A scheduler needs Dask: run pip install ".[dask]" in the project folder.'
        ) from error
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler!r}.") from error
    try:
        client.wait_for_workers(1, timeout=_WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(
            f"The Dask scheduler at {scheduler!r} has had no workers for {_WORKER_SECONDS:g} seconds. "
            f"Start some with: dask worker {scheduler}"
        ) from None
    return client
