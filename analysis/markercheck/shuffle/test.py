"""The shuffle test: is a statistic higher than it gets when variables are dealt to the wrong patients?"""

import numpy as np

from ..cohort import Cohort, Variables
from ..errors import InputError, check_choice
from ..parallel import Seed, as_seed
from ..survival.lasso import lasso_select
from ..survival.problem import prepare, remembered
from .engine import ShuffleTest, check_shuffling, monte_carlo
from .schemes import DEFAULT_SCHEME, keep_columns, new_deck
from .statistics import Statistic, new_scorer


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
    check_choice("selection", selection, (None, "lasso", "lasso-once"))
    check_shuffling(n_shuffles, stop_after, n_jobs)
    seed, problem = as_seed(rng), prepare(cohort, ties)
    deck = new_deck(problem, shuffle, scheme, seed)
    if selection == "lasso-once":
        if statistic == "cv-likelihood":
            raise InputError(
                "The cv-likelihood statistic selects in every shuffle, so it cannot select once."
            )
        free = problem.cohort.resolve(unpenalised or ())
        chosen, kept = remembered(problem.cohort, _select_once, free, ties, seed)
        problem, deck = prepare(chosen, ties), keep_columns(deck, kept)
        unpenalised = None
    scorer = new_scorer(statistic, problem, deck, selection == "lasso", unpenalised, ties)
    name = statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "a function")
    return monte_carlo(scorer, (name, scheme, selection), n_shuffles, stop_after, n_jobs, scheduler)


def _select_once(cohort: Cohort, unpenalised: Variables, ties: str, seed: int) -> tuple[Cohort, np.ndarray]:
    """Give the cohort of the selected columns, and mark them among all."""
    chosen = lasso_select(cohort, unpenalised=unpenalised, ties=ties, rng=seed)
    narrowed = chosen.cohort.snapshot()
    return narrowed, chosen.coefficients.index.isin(narrowed.design.columns)
