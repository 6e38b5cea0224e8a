"""Judges a model, as it stands, in patients it has not seen: does it rank, is it right, would it help?"""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from ..cohort import Cohort
from ..display import Shown
from ..errors import InputError
from ..estimates import Estimate
from ..outcome import Outcome
from ..parallel import single_threaded
from .comparison import Comparison, compare_risks
from .horizon import PredictionCheck, check_chances, net_benefit, weighted_mean
from .measures import FEWEST_EVENTS, all_measures, count_rarer, notes_on, paired_measures, tabulate
from .predictions import Prediction, Predictor, notes_on_input, predict


@dataclass(frozen=True, eq=False, repr=False)
class ModelValidation(Shown):
    """How a model did in a cohort. `validate_model` makes one.

    Attributes
    ----------
    measures : DataFrame
        The ``estimate`` of each measure that the outcome and the input allow, with 95% limits ``lower`` and
        ``upper``. What these patients cannot tell is NaN, and `notes` says why.
    calibration : DataFrame
        The smooth curve: the ``observed`` chance at each ``predicted`` one, with 95% limits.
    against : ModelValidation or None
        The other model, in the same patients.
    cohort : Cohort
        The patients who were scored. Its ``exclusions`` count those who were not.
    notes : tuple of str
        What to know before reading the measures.
    """

    measures: pd.DataFrame
    calibration: pd.DataFrame
    threshold: float | None
    against: "ModelValidation | None"
    cohort: Cohort
    notes: tuple[str, ...]
    _until: float
    _prediction: Prediction
    _estimates: dict[str, Estimate]

    @cached_property
    def gain(self) -> Comparison:
        """The gain in Harrell's c (the AUC for yes/no) over `against`, or else over chance, with a test."""
        score = self._prediction.score
        other = np.zeros(len(score)) if self.against is None else self.against._prediction.score
        return compare_risks(self.cohort.observed, other, score, self._until)

    @cached_property
    def differences(self) -> pd.DataFrame | None:
        """This model's measures less those of `against`, paired by patient; None without one.

        The ratio, slope and ICI are left out, since each model's is judged against its ideal.
        """
        if self.against is None:
            return None
        theirs = self.against._estimates
        rows = {
            name: ours.less(theirs[name]).limits for name, ours in self._estimates.items() if name in theirs
        }
        table = tabulate(rows, count_rarer(self.cohort.observed, self._until))
        if not np.isnan(table.iloc[0, 0]):  # The first row is `gain`, whose limits hold with few events too.
            table.iloc[0] = self.gain.value, *self.gain.interval
        return table

    @cached_property
    def check(self) -> PredictionCheck:
        """The calibration in groups and the decision curve, as `check_predictions` gives them."""
        return check_chances(self.cohort.observed, self._chance, self.horizon)

    @property
    def net_benefit(self) -> pd.DataFrame:
        """The decision curve: by threshold, for treating by the ``model`` and for treating ``everyone``."""
        return self.check.net_benefit

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """Net benefit at the threshold for the ``model``, treating ``everyone``, and the ``difference``."""
        if self.threshold is None:
            raise InputError("Give `validate_model` a threshold: the chance at which one would treat.")
        outcome, model = self.cohort.observed, self._estimates["net_benefit"]
        everyone = net_benefit(outcome, np.ones(len(outcome)), self._until, self.threshold)
        rows = {"model": model, "everyone": everyone, "difference": model.less(everyone)}
        return tabulate({name: row.limits for name, row in rows.items()}, count_rarer(outcome, self._until))

    @property
    def observed(self) -> float:
        """The chance of the event by the horizon in these patients."""
        return weighted_mean(self.cohort.observed, self._until, 1, 0).value

    @property
    def expected(self) -> float:
        """The mean predicted chance."""
        return float(self._chance.mean())

    @property
    def horizon(self) -> float | None:
        """The time by which the event counts; None for a yes/no outcome, or a score that was given none."""
        return None if self.cohort.yes_no or self._until == np.inf else self._until

    @property
    def _chance(self) -> np.ndarray:
        if self._prediction.chance is None:
            raise InputError("A score only ranks patients. This needs chances between 0 and 1.")
        return self._prediction.chance

    def _summary(self) -> str:
        when = "" if self.horizon is None else f" at {self.horizon:g} {self.cohort.time_unit}"
        return " ".join([f"In {len(self.cohort):,} patients{when}, with 95% intervals.", *self.notes])

    def _table(self) -> pd.DataFrame:
        if self.against is None:
            return self.measures
        return pd.concat(
            {"model": self.measures, "against": self.against.measures, "difference": self.differences}
        )


def validate_model(
    model: Predictor,
    cohort: Cohort,
    horizon: float | None = None,
    threshold: float | None = None,
    *,
    against: Predictor | None = None,
    scores: bool = False,
) -> ModelValidation:
    """Measure a model's discrimination, calibration and net benefit in new patients, refitting nothing.

    Nothing is resampled, so the intervals need no seed. Patients are ranked only within their stratum.

    Parameters
    ----------
    model : Model, str or Series
        Or ready-made predictions: a variable of the cohort, or a Series indexed as ``cohort.data`` is. Values
        from 0 to 1 are chances of the event by the horizon. Any others are scores, higher for more risk, and
        give only discrimination. Patients whose value is missing are left out and counted.
    cohort : Cohort
    horizon : float, optional
        The time by which the event counts, in the cohort's unit; later follow-up is ignored. A yes/no
        outcome takes none, and a score needs none.
    threshold : float, optional
        The chance at which one would treat, for the net benefit.
    against : Model, str or Series, optional
        A second model, such as the clinical one, for paired differences.
    scores : bool
        Take ready-made values as scores even if they lie from 0 to 1.
    """
    if threshold is not None and not (isinstance(threshold, Real) and 0 < threshold < 1):
        raise InputError(f"The threshold must be a chance between 0 and 1, such as 0.2; not {threshold!r}.")
    if not isinstance(cohort, Cohort):
        raise InputError(f"After the model, give a cohort from read_cohort, not a {type(cohort).__name__}.")
    cohort = cohort.snapshot()
    predictions = [predict(each, cohort, horizon, scores) for each in (model, against) if each is not None]
    if threshold is not None and predictions[0].chance is None:
        raise InputError(
            "Net benefit needs chances from 0 to 1. Divide percentages by 100; give a score no threshold."
        )
    unscored = np.isnan(predictions[0].score) | np.isnan(predictions[-1].score)
    if unscored.all():
        raise InputError("No patient has a prediction from both models.")
    cohort = cohort.without({"no prediction": unscored})
    outcome = cohort.observed
    timed = horizon is not None or cohort.yes_no or any(each.chance is not None for each in predictions)
    until = outcome.check_horizon(horizon) if timed else np.inf
    _check_events(outcome, until)

    shared = [f"Patients left out for want of a prediction: {unscored.sum():,}."] if unscored.any() else []
    if cohort.strata is not None:
        shared.append("Patients are ranked only within their own stratum.")

    def judge(given: Predictor, prediction: Prediction, other: ModelValidation | None) -> ModelValidation:
        prediction = prediction.take(~unscored)
        estimates = paired_measures(outcome, prediction, until, threshold)
        measures, curve = all_measures(outcome, prediction, until, estimates)
        events = count_rarer(outcome, until)
        notes = (*shared, *notes_on_input(given, cohort), *notes_on(measures, prediction, events))
        return ModelValidation(measures, curve, threshold, other, cohort, notes, until, prediction, estimates)

    with single_threaded():
        other = None if against is None else judge(against, predictions[1], None)
        return judge(model, predictions[0], other)


def _check_events(outcome: Outcome, horizon: float) -> None:
    times = outcome.time[outcome.event]
    if not len(times):
        raise InputError("No patient had the event.")
    if (times <= horizon).sum() < FEWEST_EVENTS and horizon < np.median(times) / 10:
        raise InputError(
            f"Hardly any event comes by the horizon of {horizon:g}; half come after {np.median(times):g}. "
            "Give the horizon, and the model's times, in the same unit as the cohort's."
        )
