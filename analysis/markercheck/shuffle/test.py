"""The Monte Carlo test: is a statistic higher than it gets when variables are dealt to the wrong patients?"""

from dataclasses import dataclass
from time import perf_counter

import numpy as np
import pandas as pd
from scipy import special

from .._kernels.shuffles import ACTUAL
from ..cohort import Cohort, Variables
from ..display import Shown
from ..errors import InputError, check_choice, check_count
from ..parallel import Seed, as_seed, count_workers, run_tasks
from ..survival.lasso import lasso_select
from ..survival.problem import prepare
from .schemes import DEFAULT_SCHEME, keep_columns, new_deck
from .statistics import FunctionScorer, Scorer, Scores, Statistic, new_scorer

SELECTIONS = (None, "lasso", "lasso-once")
MAX_SHUFFLES = 100_000_000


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
        return (
            self.pvalue_as_published if self.stopped_early else (self.n_extreme + 1) / (self.n_shuffles + 1)
        )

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
        caveat = "" if self.valid else " As published: selecting only once makes this p-value too small."
        return f"Shuffle test of {self.statistic_name}, by {self.scheme}, selection {self.selection}.{caveat}"

    def _table(self) -> pd.DataFrame:
        row = {"actual": self.statistic, "p": self.pvalue, "p as k/B": self.pvalue_as_published}
        row |= dict(zip(("95% from", "to"), self.interval, strict=True))
        return pd.DataFrame([row | {"shuffles": self.n_shuffles, "troubled": self.n_troubled}], index=[""])


def shuffle_test(
    cohort: Cohort,
    shuffle: Variables = "molecular",
    *,
    scheme: str = DEFAULT_SCHEME,
    selection: str | None = None,
    unpenalised: Variables | None = None,
    statistic: Statistic = "concordance",
    ties: str = "breslow",
    n_shuffles: int = 10_000,
    stop_after: int | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> ShuffleTest:
    """Test whether some variables carry information about the outcome, beyond the others.

    Parameters
    ----------
    cohort : Cohort
    shuffle : {"molecular", "clinical", "all"} or list of str
        The variables under test. Patients are exchanged only within their stratum, and only if none
        of their other variables is missing.
    scheme : {"rows", "columns", "residuals"}
        "rows" moves each patient's values together. "columns", the paper's, moves each variable by
        itself. "residuals" moves, by rows, only what the unshuffled variables do not explain.
    selection : {None, "lasso", "lasso-once"}
        "lasso" chooses the penalty and the columns again in every shuffle, then fits those columns
        without a penalty. "lasso-once" keeps the columns chosen on the actual outcome, as the paper
        describes; it finds significance in pure noise, and exists only for comparison.
    unpenalised : "clinical" or list of str, optional
        Variables that the LASSO always keeps: by default none, or for "cv-likelihood" all unshuffled ones.
    statistic : str or callable
        Higher must mean better. "concordance" is the apparent c-index, "likelihood" the log partial
        likelihood, "cv-concordance" the c-index corrected by one ten-fold cross-validation,
        and "cv-likelihood" the most that the LASSO gains in cross-validated likelihood. "score" is the
        shuffled columns' mean squared z-score, in the manner of Goeman's global test, and
        "adaptive-score" pools z-scores as `primary_test` does, but takes the terms and the scheme as given.
        A function takes a `Cohort`.
    ties : {"breslow", "efron"}
    n_shuffles : int
    stop_after : int, optional
        Stop as soon as this many shuffles reach the actual value (Besag and Clifford). The p-value
        stays valid, and large ones cost few shuffles.
    rng : int or Generator
        One seed gives one answer, whatever the workers.
    n_jobs : int
        Workers on this computer; -1 is every core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers then receive the data and do the shuffles.
    """
    check_choice("selection", selection, SELECTIONS)
    check_shuffling(n_shuffles, stop_after, n_jobs)
    seed, problem = as_seed(rng), prepare(cohort, ties)
    deck = new_deck(problem, shuffle, scheme, seed)
    if selection == "lasso-once":
        if statistic == "cv-likelihood":
            raise InputError(
                "The cv-likelihood statistic selects in every shuffle, so it cannot select once."
            )
        chosen = lasso_select(cohort, unpenalised=unpenalised or (), ties=ties, rng=seed)
        problem = prepare(chosen.cohort, ties)
        deck = keep_columns(deck, chosen.coefficients.index.isin(chosen.cohort.design.columns))
        unpenalised = None
    scorer = new_scorer(statistic, problem, deck, selection == "lasso", unpenalised, ties)
    name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "a function")
    return monte_carlo(scorer, (name, scheme, selection), n_shuffles, stop_after, n_jobs, scheduler)


def check_shuffling(n_shuffles: int, stop_after: int | None, n_jobs: int) -> None:
    """Refuse impossible settings before any work is done."""
    check_count("n_shuffles", n_shuffles, 1, MAX_SHUFFLES)
    if stop_after is not None:
        check_count("stop_after", stop_after, 1, MAX_SHUFFLES)
    count_workers(n_jobs)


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
    # Fits that agree in theory differ by rounding, and must count as ties.
    bar = actual - 1e-10 * abs(actual)
    values, troubled = _draw_null(scorer, bar, n_shuffles, stop_after, n_jobs, scheduler)
    n_extreme = int(np.count_nonzero(~(values < bar)))
    return ShuffleTest(actual, values, n_extreme, int(troubled.sum()), n_extreme == stop_after, *labels)


def _draw_null(
    scorer: Scorer,
    bar: float,
    n_shuffles: int,
    stop_after: int | None,
    n_jobs: int,
    scheduler: str | None,
) -> Scores:
    """Score shuffles in rounds. Timing sets only the size of batches, never a result."""
    values, troubled = np.empty(n_shuffles), np.empty(n_shuffles, bool)
    compiled = not isinstance(scorer, FunctionScorer)
    # Threads start at once; processes and clusters must first earn back their start-up.
    warm_seconds, batch_seconds = (0.01, 0.05) if compiled and scheduler is None else (1.0, 0.5)

    def whole_blocks(count: int) -> int:
        return count + -count % getattr(scorer, "block", 1)

    done, needed, spent, batch = 0, stop_after or np.inf, 0.0, 0
    while done < n_shuffles:
        # Until the pace is known, and whenever the test may stop, go a little at a time.
        cautious = max(done // (8 if spent > 5e-4 * done else 2), int(min(needed, 4)))
        stride = n_shuffles if batch and stop_after is None else cautious
        end = min(done + whole_blocks(stride), n_shuffles)
        size = whole_blocks(min(batch, -(done - end) // 8 + 1) if batch else end - done)
        batches = [range(start, min(start + size, end)) for start in range(done, end, size)]
        started = perf_counter()
        scored = run_tasks(
            scorer,
            batches,
            n_jobs=n_jobs,
            scheduler=scheduler if batch else None,
            workers="threads" if compiled else "processes",
            progress="Shuffles" if batch else None,
        )
        for scores, indices in zip(scored, batches, strict=True):
            values[indices.start : indices.stop], troubled[indices.start : indices.stop] = scores
        spent += perf_counter() - started
        if not batch and (spent > warm_seconds or scheduler):
            batch = max(1, int(batch_seconds * end / spent))
        if stop_after:
            reached = done + np.flatnonzero(~(values[done:end] < bar))
            if len(reached) >= needed:
                n_shuffles = end = int(reached[int(needed) - 1]) + 1
            needed -= len(reached)
        done = end
    return values[:done].copy() if stop_after else values, troubled[:done]
