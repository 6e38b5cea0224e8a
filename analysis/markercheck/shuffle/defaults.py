"""What the added-value analysis chooses from a cohort's size, where the user has not."""

from contextlib import suppress
from dataclasses import dataclass

from ..cohort import Cohort
from ..errors import InputError, check_count
from ..parallel import Seed
from ..survival.cross_validation import MAX_REPEATS
from ..survival.horizon import near_median_event
from ..survival.lasso import lasso_select
from ..survival.problem import check_fittable, prepare
from ..survival.recipes import EVENTS_PER_COLUMN
from .engine import MAX_SHUFFLES

# Patients times columns. Larger tables get fewer of the costly resamples.
ORDINARY_SIZE = 15_000
FEWEST_PATIENTS = 20  # A pair for each of ten folds.


def check_markers(cohort: Cohort) -> None:
    """Refuse a cohort that has nothing to test."""
    if not cohort.molecular:
        raise InputError("Name at least one column in `molecular`: their added value is what is tested.")


def check_size(cohort: Cohort) -> None:
    """Refuse a cohort too small for ten-fold cross-validation of its clinical model."""
    if len(cohort) < FEWEST_PATIENTS:
        gaps = " Some were left out; if for gaps, `missing: impute` keeps them." * (
            len(cohort.exclusions) > 0
        )
        raise InputError(
            f"There are {len(cohort)} patients to analyse. Measuring a gain in patients held out from "
            f"fitting takes at least {FEWEST_PATIENTS}.{gaps}"
        )
    check_record(cohort)


def check_record(cohort: Cohort) -> None:
    """Refuse more clinical columns than the events can bear."""
    count = cohort.n_informative
    if (columns := int(cohort.column_mask("clinical").sum())) >= max(count, 2):
        what = "events" if count == cohort.n_events else "patients without the event"
        raise InputError(
            f"The clinical variables make {columns:,} columns, too many for {count:,} {what}. "
            "Name fewer in `clinical`, or merge rare levels."
        )


def choose_horizon(cohort: Cohort, horizon: float | None = None) -> float | None:
    """Check the time at which predictions are judged. By default it is about the events' median time.

    A yes/no outcome has none.
    """
    if cohort.yes_no:
        if horizon is not None:
            raise InputError("A yes/no outcome has no time, so leave `horizon` unset.")
        return None
    if horizon is None:
        known = cohort.has_clinical_record
        scored = cohort.observed.take(known) if cohort.event[known].any() else cohort.observed
        horizon = near_median_event(scored)
    cohort.observed.check_horizon(horizon)
    return horizon


@dataclass(frozen=True)
class Budget:
    """The result of `resampling_budget`."""

    plain: int
    lasso: int
    one_block: int
    cv: int
    repeats: int


def resampling_budget(
    cohort: Cohort,
    n_shuffles: int = 10_000,
    n_shuffles_lasso: int | None = None,
    n_shuffles_cv: int | None = None,
    repeats: int | None = None,
) -> Budget:
    """Say how many shuffles and repeats a cohort gets. The defaults are lower for large tables.

    Parameters
    ----------
    cohort : Cohort
    n_shuffles : int
        Shuffles in the primary test, from which the others follow.
    n_shuffles_lasso : int, optional
        Shuffles in c-index tests that repeat LASSO: by default `n_shuffles`, or a fifth for a single block.
    n_shuffles_cv : int, optional
        Shuffles in tests of the corrected c-index: by default a hundredth. 0 leaves those tests out.
    repeats : int, optional
        Repeats of ten-fold cross-validation in Verleyen's comparison: by default 100.

    Returns
    -------
    Budget
        The shuffles of the ``plain``, ``lasso``, ``one_block`` and ``cv`` tests, and the ``repeats``.
    """

    def afford(share: float) -> int:
        return min(n_shuffles, max(99, int(round(n_shuffles * share, -2))))

    check_count("n_shuffles", n_shuffles, 1, MAX_SHUFFLES)
    share = min(1, ORDINARY_SIZE / (len(cohort) * len(cohort.encoder.layout.columns)))
    one_block = n_shuffles_lasso or afford(share / 5)
    if n_shuffles_lasso is None:
        n_shuffles_lasso = afford(share)
    if n_shuffles_cv is None:
        n_shuffles_cv = afford(share / 100) if share > 0.1 else 0
    if repeats is None:
        repeats = max(5, round(100 * share))
    check_count("repeats", repeats, 1, MAX_REPEATS)
    check_count("n_shuffles_lasso", n_shuffles_lasso, 1, MAX_SHUFFLES)
    check_count("n_shuffles_cv", n_shuffles_cv, 0, MAX_SHUFFLES)
    return Budget(afford(min(1, 10 * share)), n_shuffles_lasso, one_block, n_shuffles_cv, repeats)


def is_bearable(cohort: Cohort) -> bool:
    """Tell whether there are enough events to estimate every column's coefficient."""
    return cohort.n_informative >= EVENTS_PER_COLUMN * len(cohort.design.columns)


def bearable_markers(cohort: Cohort, *, ties: str = "breslow", rng: Seed = 0) -> Cohort:
    """Keep the record and as many markers as `fit_cox` can estimate.

    That is all of them with five events a column, or else those that `lasso_select` keeps, or else none.
    """
    if is_bearable(cohort):
        with suppress(InputError):  # Markers that differ as measured can share their ranks.
            check_fittable(prepare(cohort, ties))
            return cohort
    chosen = lasso_select(cohort, unpenalised="clinical", ties=ties, rng=rng)
    fewer = cohort.select([*cohort.clinical, *cohort.design.variables[chosen.coefficients != 0]])
    with suppress(InputError):
        check_fittable(prepare(fewer, ties))
        return fewer
    return cohort.select("clinical")
