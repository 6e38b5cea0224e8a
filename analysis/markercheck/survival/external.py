"""Added value in an independent cohort: fit on one, freeze, and test on the other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError, check_choice, name_some
from ..model import Model
from ..overlap import refuse_same_patients
from ..parallel import Seed
from ..units import UNLIKE, apart
from .comparison import Comparison, compare_risks
from .frozen import Frozen, usual_horizon, variables_of, why_no_chances
from .gain import gain_models
from .horizon import PredictionCheck, weighted_mean
from .predictions import predict
from .sound_terms import sound_terms
from .transfer import markers_to_rescale, refuse_other_units, rescaled
from .validation import ModelValidation, validate_model

Training = Cohort | Frozen | tuple[Frozen, Frozen]


@dataclass(frozen=True, eq=False, repr=False)
class ExternalTest(Shown):
    """Frozen models, and how they do in the patients of an independent cohort.

    Attributes
    ----------
    training : Cohort or None
        The patients that the models were fitted to, with their terms; None if the models were given.
    independent : Cohort
        The patients who were scored.
    models : dict
        The ``"combined"`` model and, unless only one was given, the ``"clinical"`` one.
    rescaled : list of str
        The markers that were ranked or standardised within each cohort and stratum. The combined model
        expects them so, as they are in `scored`.
    scored : Cohort
        The independent patients as the models see them.
    horizon : float or None
        When the predicted chances are judged. None for a yes/no outcome.
    no_chances : str
        Why only the ranking can be judged, if that is so.
    converted_from : str
        The unit of time that the models had, if they were converted to the independent cohort's.
    """

    training: Cohort | None
    independent: Cohort
    models: dict[str, Frozen]
    rescaled: list[str]
    scored: Cohort
    horizon: float | None
    no_chances: str
    converted_from: str = ""

    @cached_property
    def gain(self) -> Comparison:
        """The gain in c-index over all follow-up, or in AUC. A single model is set against a coin toss."""
        return self._compare("clinical")

    @property
    def over_chance(self) -> Comparison:
        """The combined model's gain over a coin toss."""
        return self._compare("chance")

    def _compare(self, rival: str) -> Comparison:
        theirs, ours = [
            predict(self._predictors[name], self.scored, self.horizon, False).score
            if name in self.models
            else np.zeros(len(self.scored))
            for name in (rival, "combined")
        ]
        return compare_risks(self.scored.observed, theirs, ours)

    @property
    def pvalue(self) -> float:
        """The one-sided test that the combined model has the higher c-index."""
        return self.gain.pvalue

    @property
    def coefficients(self) -> pd.Series:
        """The combined model's weights; none for ready-made risks."""
        model = self.models["combined"]
        return model.coefficients if isinstance(model, Model) else pd.Series(dtype=float)

    @property
    def selected(self) -> list[str]:
        """The molecular columns in the combined model."""
        model = self.models["combined"]
        if not isinstance(model, Model):
            return []
        used = pd.Index(model.terms.layout.variables).isin(self.markers) & (self.coefficients != 0)
        return list(self.coefficients.index[used])

    @property
    def markers(self) -> list[str]:
        """The markers that the combined model uses."""
        used = set(variables_of(self.models["combined"]))
        return [name for name in self.independent.molecular if name in used]

    @property
    def unlike(self) -> list[str]:
        """The markers that were taken as measured, though their values differ between the cohorts."""
        model = self.models["combined"]
        if not isinstance(model, Model):
            return []
        as_measured = [name for name in self.markers if name not in self.rescaled]
        return apart(model.training, self.independent.data[as_measured], UNLIKE)

    def validate(self, threshold: float | None = None) -> ModelValidation:
        """Run `validate_model` on the combined model, against the clinical one.

        `threshold` is the chance at which one would treat; by default, the chance that was observed.
        """
        if self.no_chances and threshold is not None:
            raise InputError(f"A threshold needs predicted chances. {self.no_chances}")
        if threshold is None and not self.no_chances:
            outcome = self.scored.observed
            observed = weighted_mean(outcome, outcome.check_horizon(self.horizon), 1, 0).value
            threshold = min(float(f"{observed:.2g}"), 0.99)
        combined, clinical = map(self._predictors.get, ("combined", "clinical"))
        scores = bool(self.no_chances)
        return validate_model(combined, self.scored, self.horizon, threshold, against=clinical, scores=scores)

    def predictions(self, horizon: float | None = None) -> dict[str, PredictionCheck]:
        """Check each model's chances of the event by any horizon, as `check_predictions` does."""
        if why := why_no_chances(self.models, self.scored, horizon):
            raise InputError(why)
        return {
            name: validate_model(model, self.scored, horizon).check for name, model in self.models.items()
        }

    @property
    def _predictors(self) -> dict[str, Frozen | pd.Series]:
        return {
            name: model.risk(self.scored, trusted=True)
            if self.no_chances and isinstance(model, Model)
            else model
            for name, model in self.models.items()
        }

    def _summary(self) -> str:
        return f"Frozen models in {len(self.independent)} new patients; markers kept: {len(self.markers)}."

    def _table(self) -> pd.DataFrame:
        return self.gain._table()


def _tested(
    training: Cohort | None,
    independent: Cohort,
    models: dict[str, Frozen],
    markers: list[str],
    scored: Cohort,
    asked: float | None,
) -> ExternalTest:
    if not independent.n_events:
        raise InputError("No patient of the independent cohort had the event.")
    models, unit = dict(models), ""
    for name, model in models.items():
        if isinstance(model, Model) and (converted := model.in_time_unit(independent.time_unit)) is not model:
            models[name], unit = converted, model.time_unit
    horizon = usual_horizon(models, independent) if asked is None else asked
    if why := why_no_chances(models, scored, horizon):
        if asked is not None and training is not None:
            raise InputError(f"{why} Without a horizon, the ranking alone is judged.")
        horizon = asked
    return ExternalTest(training, independent, models, markers, scored, horizon, why, unit)


def _as_given(given: tuple[Frozen, ...], independent: Cohort, horizon: float | None) -> ExternalTest:
    if len(given) > 2 or not all(isinstance(model, Frozen) for model in given):
        raise InputError("Give a training cohort, one model, or the clinical and then the combined model.")
    first, last = set(variables_of(given[0])), set(variables_of(given[-1]))
    if last < first and isinstance(given[-1], Model):
        raise InputError(
            f"The clinical model has all that the other has, and {name_some(sorted(first - last))} too. "
            "They seem to be the wrong way round: swap them."
        )
    for model in given:
        if isinstance(model, Model) and model.splits:
            record = {*independent.clinical, *set(model.splits).intersection(model.clinical)}
            independent = independent.with_data(model.with_groups(independent.data), record)
        values = independent.select(variables_of(model)).data
        if isinstance(model, Model):
            refuse_other_units(model, values)
        elif values[model].dtype == "category":
            raise InputError(f"{model!r} holds text, but ready-made risks must be numbers.")
        else:
            independent = independent.without({f"No value in {model!r}": values[model].isna()})
    models = dict(zip(("clinical", "combined")[-len(given) :], given, strict=True))
    return _tested(None, independent, models, [], independent, horizon)


def _with_clinical_record(cohort: Cohort) -> Cohort:
    """Leave out patients with a clinical gap, in whom a marker would earn credit for merely tracking it."""
    return cohort.without({"Clinical value missing": ~cohort.has_clinical_record})


def validate_added_value(
    training: Training,
    independent: Cohort,
    *,
    selection: Literal["lasso"] | None = "lasso",
    scaling: Literal["cohort", "training"] | None = None,
    horizon: float | None = None,
    ties: str = "breslow",
    rng: Seed = 0,
) -> ExternalTest:
    """Fit a clinical and a combined model on one cohort, freeze them, and compare them on another.

    The models are those of `gain_models`, for any kind of outcome. The independent outcomes are used only to
    score them. The result's ``gain`` says whether the markers improve the ranking, and its ``validate`` gives
    all the measures of `validate_model`.

    Parameters
    ----------
    training : Cohort, Model, str, or a pair
        In place of patients, give the clinical and the combined `Model`, or a single one. The name of a
        variable of `independent` that holds ready-made risks or scores can stand for either.
    independent : Cohort
        It must have the models' variables. Those of its patients who lack a clinical value are left out.
    selection : {"lasso", None}
        LASSO selects and shrinks the markers, leaving the clinical variables unpenalised. None keeps all.
    scaling : {None, "cohort", "training"}
        "training" takes each marker as measured, which one assay allows and right absolute risks need.
        "cohort" ranks each continuous marker within each cohort and stratum, as different platforms need; one
        whose term is linear or log is standardised there instead, and a spline keeps its units. By default
        that is done to a marker whose values hardly overlap between the cohorts, and to all if many differ.
    horizon : float, optional
        When chances are judged. By default, where follow-up was cut off, or else near the median event.
    ties, rng
        As for `lasso_select`.
    """
    check_choice("selection", selection, ("lasso", None))
    check_choice("scaling", scaling, (None, "cohort", "training"))
    if not isinstance(training, Cohort):
        if scaling == "cohort":
            raise InputError("A model that is given is applied as it stands. Leave scaling unset.")
        given = tuple(training) if isinstance(training, tuple | list) else (training,)
        return _as_given(given, _with_clinical_record(independent), horizon)
    if not training.molecular:
        raise InputError("There is no molecular variable whose added value could be tested.")
    independent = _with_clinical_record(independent.select(training.data.columns))
    refuse_same_patients(training, independent)
    training = sound_terms(training)
    markers = markers_to_rescale(training, independent, scaling)
    refuse_other_units(training.data.drop(columns=markers), independent.data)
    terms = {name: training.encoder.terms[name] for name in markers}
    fitted = gain_models(rescaled(training, terms), selection=selection, ties=ties, rng=rng)
    models: dict[str, Frozen] = {**fitted}
    if not fitted["combined"].molecular:  # The LASSO's own fit of the record differs in the last digits.
        models["combined"] = fitted["clinical"]
    return _tested(training, independent, models, markers, rescaled(independent, terms), horizon)
