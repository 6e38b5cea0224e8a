"""How much better the markers make a model in patients it has not seen."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError
from ..estimates import Z_95
from ..model import Model
from ..outcome import new_outcome
from ..parallel import Seed, as_seed
from ..summarising import new_model
from .cox import CoxFit
from .cross_validation import CrossValidation
from .horizon import PredictionCheck, check_chances
from .recipes import compared_recipes

# With R repeats the gain's Monte Carlo error is about 0.26 / sqrt(R) of its interval's width at worst, when
# a few markers add nothing, and 0.2 / sqrt(R) in a wide panel. These keep it under a tenth.
REPEATS, WIDE_REPEATS = 10, 5
_TRIAL_REPEATS, _MANY_PATIENTS = 3, 5000  # A clear effect in a large cohort needs no more than these.
PREDICTION_REPEATS = 10
_ALIKE = 20  # Patients who share a record, if their calibration is to be judged together.
_ABSENT = -1e3  # A risk so low that a patient weighs nothing.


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


def held_out_probability(
    validation: CrossValidation, horizon: float | None, competing: CrossValidation | None = None
) -> np.ndarray:
    """Average each patient's chance of the event over folds that left them out.

    `competing` holds the competing event's models in the same folds, if it has any.
    """
    cohort, assignments = validation.cohort, validation.assignments[:PREDICTION_REPEATS]

    def trained(event: np.ndarray, risk: np.ndarray, held_out: np.ndarray) -> tuple[Any, np.ndarray]:
        # With no event and no weight, the held-out patients play no part, yet their strata stay known.
        training = new_outcome(cohort.time, event & ~held_out, cohort.strata, None, cohort.yes_no)
        return training.baseline(np.where(held_out, _ABSENT, risk)), risk[held_out]

    total, other = np.zeros(len(cohort)), None
    for repeat, assignment in enumerate(assignments):
        for fold in np.unique(assignment):
            held_out = assignment == fold
            if cohort.competing is not None:
                risk = competing.fold_risk(repeat, fold) if competing else np.zeros(len(cohort))
                other = trained(cohort.competing, risk, held_out)
            baseline, risk = trained(cohort.event, validation.fold_risk(repeat, fold), held_out)
            strata = None if cohort.strata is None else cohort.strata[held_out]
            total[held_out] += baseline.chance(risk, horizon, strata, other)
    return total / len(assignments)


def _pooled_among_alike(chances: np.ndarray, cohort: Cohort) -> np.ndarray:
    """Give the many patients who share a record their mean chance.

    Their own chances differ only by who was held out, and so run against their outcomes. Sorting them
    by that would make a sound model of a few categories look badly calibrated.
    """
    rows = np.array([hash(row.tobytes()) for row in cohort.design.matrix])
    alike = pd.Series(chances).groupby([rows] if cohort.strata is None else [rows, cohort.strata])
    return np.where(alike.transform("size") >= _ALIKE, alike.transform("mean"), chances)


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
        and the `PredictionCheck` of those chances. Empty for a time to an event with no horizon.
    repeats : int
        How often the cross-validation was repeated.
    """

    gain: Gain
    selection_frequency: pd.Series
    probabilities: dict[str, np.ndarray]
    predictions: dict[str, PredictionCheck]
    repeats: int

    def _summary(self) -> str:
        return f"Cross-validated. {self.gain._summary()}"

    def _table(self) -> pd.DataFrame:
        return self.gain._table()


def enough_repeats(cohort: Cohort) -> int:
    """Give the repeats that keep the gain's Monte Carlo error under a tenth of its interval."""
    return WIDE_REPEATS if len(cohort.molecular) > len(cohort) else REPEATS


def _is_steady(clinical: CrossValidation, combined: CrossValidation) -> bool:
    """Tell whether the repeats agree well enough, even if so few understate their spread 2.5 times."""
    gains = (combined.by_fold["test"] - clinical.by_fold["test"]).groupby(combined.by_fold["repeat"]).mean()
    return bool(2.5 * gains.sem() < np.ptp(paired_gain(clinical, combined).interval) / 10)


def effect_size(
    cohort: Cohort,
    *,
    horizon: float | None = None,
    selection: Literal["lasso"] | None = "lasso",
    folds: int | ArrayLike = 10,
    repeats: int | None = None,
    ties: str = "breslow",
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> EffectSize:
    """Measure what the markers add to the clinical model, by repeated cross-validation.

    Variables enter by `sound_terms`, as in `primary_test`, with ranks and knots learnt in each training set.
    A patient with a clinical gap is not scored, as a marker would get credit for standing in for it.
    For a yes/no outcome the models are logistic, and the c-index is the AUC. With a competing event the
    c-index is cause-specific, like the test, while the chances come from models of both events.

    Parameters
    ----------
    cohort : Cohort
    horizon : float, optional
        The time at which to check predicted chances. A yes/no outcome needs none.
    selection : {"lasso", None}
        LASSO selects and shrinks the markers anew in every training set, leaving the clinical
        variables unpenalised. None keeps every marker.
    folds, repeats, ties, rng, n_jobs, scheduler
        As for `cross_validate`. The default repeats keep the gain's Monte Carlo error under a tenth of
        its interval: 10, or 5 with more markers than patients, or 3 if those agree in a large cohort.
    """
    recipes, scored = compared_recipes(cohort, selection, ties), cohort.has_clinical_record
    if not scored.all() and not cohort.event[scored].any():
        raise InputError(
            "No event is in a patient with a full clinical record. Do without the gappy variables."
        )
    outcome = cohort.observed.take(scored)
    if predicting := horizon is not None or cohort.yes_no:
        outcome.check_horizon(horizon)
    draws = {"rng": as_seed(rng), "n_jobs": n_jobs, "scheduler": scheduler}
    tries = [enough_repeats(cohort) if repeats is None else repeats]
    if repeats is None and len(cohort) >= _MANY_PATIENTS and np.ndim(folds) == 0:
        tries.insert(0, _TRIAL_REPEATS)
    for count in tries:
        validations = {name: each.validate(folds, repeats=count, **draws) for name, each in recipes.items()}
        if count == tries[-1] or _is_steady(*validations.values()):
            break
    probabilities, predictions = {}, {}
    for name, validation in validations.items() if predicting else ():
        other = recipes[name].for_competing_event()
        competing = other.validate(validation.assignments[:PREDICTION_REPEATS], **draws) if other else None
        probabilities[name] = chances = held_out_probability(validation, horizon, competing)
        each = check_chances(outcome, chances[scored], horizon)
        pooled = _pooled_among_alike(chances, recipes[name].cohort)
        if (pooled != chances).any():
            each = replace(check_chances(outcome, pooled[scored], horizon), brier=each.brier)
        predictions[name] = each
    combined = validations["combined"]
    frequency = combined.selection_frequency[combined.cohort.column_mask("molecular")]
    gain = paired_gain(*validations.values())
    return EffectSize(gain, frequency, probabilities, predictions, len(combined.assignments))


def gain_models(
    cohort: Cohort, *, selection: Literal["lasso"] | None = "lasso", ties: str = "breslow", rng: Seed = 0
) -> dict[str, Model]:
    """Build, in all the patients, the ``"clinical"`` and ``"combined"`` models that `effect_size` compares.

    The arguments are as for `effect_size`.
    """
    seed, models = as_seed(rng), {}
    for name, recipe in compared_recipes(cohort, selection, ties).items():
        other = recipe.for_competing_event()
        competing = other.coefficients(seed) if other else None
        models[name] = new_model(recipe.cohort, recipe.coefficients(seed), ties, competing)
    return models
