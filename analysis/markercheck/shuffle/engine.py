"""The Monte Carlo engine: draws a null distribution in batches, and counts how much of it reaches a value.

Batches follow from the size of the work alone, and no result depends on the workers that take them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from .._kernels.shuffles import ACTUAL
from ..display import Shown
from ..errors import InputError, check_count
from ..parallel import Seed, Workers, count_workers, run_tasks

MAX_SHUFFLES = 100_000_000
# The seconds of work that repay starting a round, a task in a thread, and a task in another process.
_ROUND, _THREAD_TASK, _PROCESS_TASK = 1.5e-4, 0.02, 0.5
_MOST_TASKS = 10_000

Scores = tuple[np.ndarray, np.ndarray]  # Each shuffle's value, and whether its fit was troubled.


class Scorer(Protocol):
    """Scores a run of numbered shuffles. A shuffle's value depends on its number, and not on the run."""

    workers: ClassVar[Workers]

    @property
    def block(self) -> int:
        """Runs start at multiples of this."""

    @property
    def seconds(self) -> float:
        """What one shuffle costs, guessed from the size of the data. Only the batches depend on it."""

    def __call__(self, indices: range) -> Scores: ...


@dataclass(frozen=True, eq=False, repr=False)
class ShuffleTest(Shown):
    """The result of a Monte Carlo test.

    Attributes
    ----------
    statistic : float
        Its value in the actual data.
    null_distribution : ndarray
        Its value in each shuffle; NaN where it could not be computed.
    n_extreme : int
        k, the shuffles that reach the actual value to within rounding. A NaN counts, which errs safely.
    n_troubled : int
        Shuffles with a diverging coefficient, a singular design or a dropped fold. All stay in the null.
    stopped_early : bool
        Whether `stop_after` ended the test.
    """

    statistic: float
    null_distribution: np.ndarray
    n_extreme: int
    n_troubled: int
    stopped_early: bool
    statistic_name: str
    scheme: str
    selection: str | None

    @property
    def n_shuffles(self) -> int:
        """B, the number of shuffles drawn."""
        return len(self.null_distribution)

    @property
    def pvalue(self) -> float:
        """(k + 1) / (B + 1), or Besag and Clifford's k / B after an early stop."""
        if np.isnan(self.statistic):
            return np.nan
        itself = not self.stopped_early
        return (self.n_extreme + itself) / (self.n_shuffles + itself)

    @property
    def pvalue_as_published(self) -> float:
        """k / B, the form that Verleyen et al. report."""
        return self.n_extreme / self.n_shuffles

    @property
    def interval(self) -> tuple[float, float]:
        """An exact 95% interval for the p-value that endless shuffling would give."""
        k, misses = self.n_extreme, self.n_shuffles - self.n_extreme
        lower = special.betaincinv(k, misses + 1, 0.025) if k else 0.0
        upper = special.betaincinv(k + (not self.stopped_early), misses, 0.975) if misses else 1.0
        return float(lower), float(upper)

    @property
    def valid(self) -> bool:
        """False after selecting once, whose p-value is too small and must not decide anything."""
        return self.selection != "lasso-once"

    def _summary(self) -> str:
        caveat = "" if self.valid else " The paper's recipe selects once, so this p-value is too small."
        selection = f", selection {self.selection}" if self.selection else ""
        return f"Shuffle test of {self.statistic_name}, by {self.scheme}{selection}.{caveat}"

    def _table(self) -> pd.DataFrame:
        row = {"actual": self.statistic, "p": self.pvalue, "p as k/B": self.pvalue_as_published}
        row |= dict(zip(("95% from", "to"), self.interval, strict=True))
        return pd.DataFrame([row | {"shuffles": self.n_shuffles, "troubled": self.n_troubled}], index=[""])


def check_shuffling(n_shuffles: int, stop_after: int | None, n_jobs: int) -> None:
    """Refuse impossible settings before any work is done."""
    check_count("n_shuffles", n_shuffles, 1, MAX_SHUFFLES)
    if stop_after is not None:
        check_count("stop_after", stop_after, 1, MAX_SHUFFLES)
    count_workers(n_jobs)


def compare_with_null(
    actual: float,
    null: np.ndarray,
    statistic_name: str,
    scheme: str,
    selection: str | None = None,
    *,
    n_troubled: int = 0,
    stop_after: int | None = None,
) -> ShuffleTest:
    """Make a test of an actual value and the values that chance gave."""
    k = int(np.count_nonzero(_reaches(actual, null)))
    return ShuffleTest(actual, null, k, n_troubled, k == stop_after, statistic_name, scheme, selection)


def monte_carlo(
    scorer: Scorer,
    labels: tuple[str, str, str | None],
    n_shuffles: int,
    stop_after: int | None,
    n_jobs: int,
    scheduler: str | None,
) -> ShuffleTest:
    """Score the actual data and the shuffles, and count. `labels` are the statistic, scheme and selection."""
    actual = float(scorer(range(ACTUAL, 0))[0][0])
    if not np.isfinite(actual):
        raise InputError(f"The statistic is {actual} for the actual data, which may have too few events.")

    def whole_blocks(count: float) -> int:
        return math.ceil(count / scorer.block) * scorer.block

    task = _PROCESS_TASK if scheduler or scorer.workers == "processes" else _THREAD_TASK
    size = whole_blocks(max(task / scorer.seconds, n_shuffles / _MOST_TASKS))
    shortest_round = 8 * size if scheduler else _ROUND / scorer.seconds
    # A test that may stop early goes, in each round, part of the way that its rate so far foretells.
    # Several workers need long rounds to share; one alone would only overshoot.
    part = 1 / 2 if scheduler or count_workers(n_jobs) > 1 else 1 / 8
    run = partial(run_tasks, scorer, n_jobs=n_jobs, scheduler=scheduler, workers=scorer.workers)
    null, troubled = np.empty(n_shuffles), np.empty(n_shuffles, bool)
    done = found = 0
    while done < n_shuffles and (needed := (stop_after or n_shuffles) - found):
        stride = max(needed, part * needed * done / (found + 1), shortest_round)
        end = min(done + whole_blocks(stride), n_shuffles)
        batches = [range(first, min(first + size, end)) for first in range(done, end, size)]
        scored = run(batches, progress="Shuffles" if len(batches) > 1 else None)
        for scores, batch in zip(scored, batches, strict=True):
            null[batch.start : batch.stop], troubled[batch.start : batch.stop] = scores
        reaching = done + np.flatnonzero(_reaches(actual, null[done:end]))[:needed]
        found += len(reaching)
        done = reaching[-1] + 1 if len(reaching) == needed else end
    null, n_troubled = null[:done], int(troubled[:done].sum())
    return compare_with_null(actual, null, *labels, n_troubled=n_troubled, stop_after=stop_after)


def draw_from_streams(
    draw: Callable[[int, np.random.Generator], ArrayLike],
    n_draws: int,
    *,
    batch: int = 100,
    rng: Seed,
    n_jobs: int,
    scheduler: str | None,
) -> np.ndarray:
    """Join ``draw(count, generator)`` over batches, each of which has its own random stream."""
    counts = [min(batch, n_draws - first) for first in range(0, n_draws, batch)]
    tasks = list(zip(counts, np.random.default_rng(rng).spawn(len(counts)), strict=True))
    drawn = run_tasks(lambda task: draw(*task), tasks, n_jobs=n_jobs, scheduler=scheduler)
    return np.concatenate(list(drawn))


def _reaches(actual: float, null: np.ndarray) -> np.ndarray:
    """Fits that agree in theory differ by rounding, and must count as ties. A NaN counts too."""
    return ~(null < actual - 1e-10 * abs(actual))
