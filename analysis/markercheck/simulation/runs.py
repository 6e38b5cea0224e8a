"""Runs tests on many simulated cohorts, and counts how often each is significant."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError, check_count
from ..expression.metrics import LEVEL, exact_interval
from ..parallel import Seed, as_seed, run_tasks
from ..shuffle.primary import primary_test
from ..shuffle.test import ShuffleTest, shuffle_test
from ..survival.cox import likelihood_ratio_test
from .cohorts import simulate_cohort

Settings = Mapping[str, Any]
# Options of shuffle_test, a function like primary_test, or None for the likelihood-ratio test.
Test = Settings | Callable[..., ShuffleTest] | None
Scenario = Settings | Callable[..., Cohort]

PRIMARY, PAPER, CLASSICAL = "Primary test", "C-index (the paper's test)", "Classical likelihood ratio"
TESTS: dict[str, Test] = {
    PAPER: {"scheme": "columns"},
    "Likelihood": {"scheme": "residuals", "statistic": "likelihood"},
    "Cross-validated likelihood": {"scheme": "residuals", "statistic": "cv-likelihood"},
    CLASSICAL: None,
    "Global score": {"scheme": "residuals", "statistic": "score"},
    PRIMARY: primary_test,
}
_COHORTS_PER_TASK = 20


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Shown):
    """What some tests made of simulated cohorts.

    Attributes
    ----------
    pvalues : DataFrame
        A row for each scenario and cohort, and a column for each test. NaN where the test refused
        the cohort, as a fit without selection refuses more columns than events.
    """

    pvalues: pd.DataFrame

    def rates(self, level: float = LEVEL) -> pd.DataFrame:
        """Count p-values at or below `level`, by scenario and test, with exact 95% intervals."""
        rows = {}
        for scenario, pvalues in self.pvalues.groupby("scenario", sort=False):
            for test, column in pvalues.items():
                hits, total = int((column <= level).sum()), int(column.count())
                estimate = (hits / total, *exact_interval(hits, total)) if total else (np.nan,) * 3
                rows[scenario, test] = hits, total, *estimate
        index = pd.MultiIndex.from_tuples(rows, names=["scenario", "test"])
        return pd.DataFrame(rows.values(), index, ["significant", "cohorts", "rate", "lower", "upper"])

    def _summary(self) -> str:
        return f"The share of simulated cohorts with p ≤ {LEVEL}."

    def _table(self) -> pd.DataFrame:
        return self.rates()


def as_grid(cells: pd.Series) -> pd.DataFrame:
    """Lay out values indexed by scenario and test, with a row for each test, keeping the order of both."""
    # unstack(sort=False) would be shorter, but it puts values in the wrong cells.
    return cells.unstack("scenario").loc[cells.index.unique("test"), cells.index.unique("scenario")]


def simulate_tests(
    scenarios: Mapping[str, Scenario],
    tests: Mapping[str, Test],
    *,
    n_cohorts: int = 1000,
    n_shuffles: int = 99,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> Simulation:
    """Apply every test to the same simulated cohorts.

    Parameters
    ----------
    scenarios : dict
        Options of `simulate_cohort`, by name, or a function that takes `rng` and gives a cohort. A cohort
        depends only on these, the name, its number and `rng`.
    tests : dict
        Options of `shuffle_test`, by name, or `primary_test` itself. None is the likelihood-ratio test.
    n_cohorts : int
        Cohorts in each scenario.
    n_shuffles : int
        The most shuffles in a test: 19, 39, 59 and so on, so that a p-value can be exactly 0.05. A test
        stops once it can no longer be significant, which changes no p-value up to 0.05.
    rng, n_jobs, scheduler
        As for `shuffle_test`. One seed gives one answer, whatever the workers.
    """
    check_count("n_cohorts", n_cohorts, 1, 1_000_000)
    check_count("n_shuffles", n_shuffles, 19, 99_999)
    stop_after, remainder = divmod(n_shuffles + 1, round(1 / LEVEL))
    if remainder:
        raise InputError(
            f"With {n_shuffles} shuffles no p-value is exactly {LEVEL}, so every test would look too "
            "cautious. Set n_shuffles one below a multiple of 20, such as 39, 99 or 999."
        )
    if not (scenarios and tests):
        raise InputError("Name at least one scenario and one test.")
    cohorts = pd.MultiIndex.from_product([list(scenarios), range(n_cohorts)], names=["scenario", "cohort"])
    tasks = [list(cohorts[at : at + _COHORTS_PER_TASK]) for at in range(0, len(cohorts), _COHORTS_PER_TASK)]
    shuffling = {"n_shuffles": n_shuffles, "stop_after": stop_after, "n_jobs": 1}
    work = partial(_test_cohorts, scenarios, tests, shuffling, as_seed(rng))
    done = run_tasks(work, tasks, n_jobs=n_jobs, scheduler=scheduler, workers="processes", progress="Cohorts")
    outcomes = pd.DataFrame([row for rows in done for row in rows], cohorts, list(tests))
    refused = outcomes.map(lambda outcome: isinstance(outcome, InputError))
    for test in outcomes.columns[refused.all()]:
        raise InputError(f"{test} could be run on none of the cohorts. {outcomes[test].iloc[0]}")
    return Simulation(outcomes.mask(refused).astype(float))


def _test_cohorts(
    scenarios: Mapping[str, Scenario],
    tests: Mapping[str, Test],
    shuffling: Settings,
    seed: int,
    cohorts: list[tuple[str, int]],
) -> list[list[float | InputError]]:
    rows = []
    for scenario, number in cohorts:
        generator = np.random.default_rng([seed, crc32(str(scenario).encode()), number])
        make = scenarios[scenario]
        cohort = make(rng=generator) if callable(make) else simulate_cohort(**make, rng=generator)
        options = {**shuffling, "rng": as_seed(generator)}
        rows.append([_pvalue(cohort, test, options) for test in tests.values()])
    return rows


def _pvalue(cohort: Cohort, test: Test, options: Settings) -> float | InputError:
    try:
        if test is None:
            return likelihood_ratio_test(cohort).pvalue
        return (test if callable(test) else partial(shuffle_test, **test))(cohort, **options).pvalue
    except InputError as refusal:
        return refusal.with_traceback(None)
