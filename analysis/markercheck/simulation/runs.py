"""Runs tests on many simulated cohorts."""

from collections.abc import Callable, Mapping
from functools import partial
from zlib import crc32

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..errors import InputError, check_count
from ..parallel import Seed, as_seed, run_tasks, single_threaded
from ..shuffle.test import shuffle_test
from ..survival.cox import likelihood_ratio_test
from .cohorts import simulate_cohort
from .rates import LEVEL, Simulation

Settings = Mapping[str, object]
Scenario = Settings | Callable[..., Cohort]
Test = Settings | Callable[..., object] | None

_COHORTS_PER_TASK = 20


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
        Options of `shuffle_test`, by name, or `primary_test`, or `likelihood_ratio_test` (also as None).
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


@single_threaded()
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
        cohort = _as_function(scenarios[scenario], simulate_cohort)(rng=generator).snapshot()
        options = {**shuffling, "rng": as_seed(generator)}
        rows.append([_pvalue(cohort, test, options) for test in tests.values()])
    return rows


def _pvalue(cohort: Cohort, test: Test, options: Settings) -> float | InputError:
    try:
        if test is None or test is likelihood_ratio_test:
            return likelihood_ratio_test(cohort).pvalue
        return _as_function(test, shuffle_test)(cohort, **options).pvalue
    except InputError as refusal:
        return refusal.with_traceback(None)


def _as_function(given: Settings | Callable, taking_settings: Callable) -> Callable:
    return given if callable(given) else partial(taking_settings, **given)
