"""How much better the markers make a model in patients it has not seen."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError
from ..outcome import Outcome
from ..parallel import Seed, as_seed
from .cox import CoxFit
from .cross_validation import CrossValidation, cross_validate
from .curves import Z_95
from .horizon import PredictionCheck, check_predictions
from .sound_terms import every_level, sound_terms

PREDICTION_REPEATS = 10


@dataclass(frozen=True, repr=False)
class Gain(Shown):
    """The c-index of a clinical and of a combined model in the same new patients."""

    clinical: float
    combined: float
    standard_error: float

    @property
    def value(self) -> float:
        """The combined model's c-index less the clinical model's."""
        return self.combined - self.clinical

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the gain."""
        return self.value - Z_95 * self.standard_error, self.value + Z_95 * self.standard_error

    def _summary(self) -> str:
        return "The c-index without and with the markers, and the gain with its 95% interval."

    def _table(self) -> pd.DataFrame:
        row = (self.clinical, self.combined, self.value, *self.interval)
        return pd.DataFrame([row], [""], ["clinical", "combined", "gain", "lower", "upper"])


def paired_gain(clinical: CrossValidation, combined: CrossValidation) -> Gain:
    """Compare two cross-validations on the same folds, with Nadeau and Bengio's variance.

    More repeats do not shrink it to nothing, since they reuse the same patients. The interval is for
    what the model fitted to this cohort gains in new patients; a larger cohort could gain more.
    Patients with a clinical gap help to fit the models, but are not scored.
    """
    scored = clinical.cohort.has_clinical_record
    without, with_markers = clinical.test_among(scored), combined.test_among(scored)
    usable = without.notna() & with_markers.notna()
    if usable.sum() < 2:
        raise InputError(
            "Too few folds could be fitted and scored to compare the models. Use fewer variables."
        )
    without, with_markers = without[usable], with_markers[usable]
    folds = clinical.by_fold["fold"].nunique()
    variance = (with_markers - without).var() * (1 / usable.sum() + 1 / (folds - 1))
    return Gain(without.mean(), with_markers.mean(), variance**0.5)


def is_optimistic(fit: CoxFit, validation: CrossValidation) -> bool:
    """Say whether the corrected c-index lies below the 95% interval of the apparent one.

    The yardstick is the sampling of patients. A t-test across repeats would find any difference
    significant, given enough repeats of the same patients.
    """
    return bool(validation.optimism > Z_95 * fit.concordance_se > 0)


def held_out_probability(cohort: Cohort, validation: CrossValidation, horizon: float) -> np.ndarray:
    """Average each patient's chance of the event by the horizon over folds that left them out."""
    total, assignments = np.zeros(len(cohort)), validation.assignments[:PREDICTION_REPEATS]
    for repeat, assignment in enumerate(assignments):
        for fold in np.unique(assignment):
            risk, held_out = validation.fold_risk(repeat, fold), assignment == fold
            # With no event and no hazard, the held-out patients play no part in the baseline.
            training = Outcome(cohort.time, cohort.event & ~held_out, cohort.strata)
            baseline = training.baseline(np.where(held_out, -np.inf, risk))
            total += held_out * baseline.chance(risk, horizon, cohort.strata)
    return total / len(assignments)


@dataclass(frozen=True, eq=False, repr=False)
class EffectSize(Shown):
    """What the markers add in cross-validation.

    Attributes
    ----------
    gain : Gain
    selection_frequency : Series
        The share of training sets in which each molecular column was kept.
    probabilities, predictions : dict
        For the ``"clinical"`` and ``"combined"`` models, each patient's held-out chance of the event,
        and the `PredictionCheck` of those chances. Empty unless a horizon was given.
    """

    gain: Gain
    selection_frequency: pd.Series
    probabilities: dict[str, np.ndarray]
    predictions: dict[str, PredictionCheck]

    def _summary(self) -> str:
        return f"Cross-validated. {self.gain._summary()}"

    def _table(self) -> pd.DataFrame:
        return self.gain._table()


def effect_size(
    cohort: Cohort,
    *,
    horizon: float | None = None,
    selection: Literal["lasso"] | None = "lasso",
    folds: int | ArrayLike = 10,
    repeats: int = 100,
    ties: str = "breslow",
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> EffectSize:
    """Measure what the markers add to the clinical model, by repeated cross-validation.

    Variables enter by `sound_terms`, as in `primary_test`, with ranks and knots learnt in each training set.
    A patient with a clinical gap is not scored, as a marker would get credit for standing in for it.

    Parameters
    ----------
    cohort : Cohort
    horizon : float, optional
        The time at which to check predicted chances.
    selection : {"lasso", None}
        LASSO selects and shrinks the markers anew in every training set, leaving the clinical
        variables unpenalised. None keeps every marker.
    folds, repeats, ties, rng, n_jobs, scheduler
        As for `cross_validate`.
    """
    if not cohort.molecular:
        raise InputError("There is no molecular variable whose added value could be measured.")
    cohort, scored = sound_terms(cohort), cohort.has_clinical_record
    outcome = cohort.time[scored], cohort.event[scored]
    if not scored.all() and not outcome[1].any():
        raise InputError(
            "No event is in a patient with a full clinical record. Do without the gappy variables."
        )
    if horizon is not None:
        Outcome(*outcome).check_horizon(horizon)
    validate = partial(
        cross_validate,
        folds=folds,
        repeats=repeats,
        ties=ties,
        rng=as_seed(rng),
        n_jobs=n_jobs,
        scheduler=scheduler,
    )
    clinical = validate(cohort.select("clinical"))
    cohort = every_level(cohort) if selection else cohort
    combined = validate(cohort, selection=selection, unpenalised="clinical", refit=False)
    probabilities, predictions = {}, {}
    if horizon is not None:
        for name, validation in (("clinical", clinical), ("combined", combined)):
            probabilities[name] = chances = held_out_probability(cohort, validation, horizon)
            predictions[name] = check_predictions(*outcome, chances[scored], horizon=horizon)
    frequency = combined.selection_frequency[cohort.design.columns[cohort.column_mask("molecular")]]
    return EffectSize(paired_gain(clinical, combined), frequency, probabilities, predictions)
