"""How good a prediction is at one time: discrimination, accuracy, calibration and net benefit.

Patients censored before the horizon are allowed for by weighting, which assumes that censoring has
nothing to do with a patient's risk.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..display import Shown
from ..errors import InputError
from ..estimates import UNKNOWN, Estimate
from ..outcome import Outcome
from .discrimination import auc

THRESHOLDS = np.arange(1, 100) / 100


def time_dependent_auc(
    time: ArrayLike, event: ArrayLike, risk: ArrayLike, *, horizon: float, strata: ArrayLike | None = None
) -> float:
    """Find how often a patient with the event by the horizon has a higher risk than one without.

    Parameters
    ----------
    time, event, risk : array_like of shape (patients,)
        A higher risk means an earlier event. Equal risks earn half.
    horizon : float
        In the unit of `time`. An event at the horizon counts as having happened.
    strata : array_like, optional
        Patients are compared only within a stratum.

    Returns
    -------
    float
        The cumulative/dynamic AUC, weighted for censoring; NaN if no stratum holds such a pair.
    """
    outcome = Outcome(time, event, strata)
    return auc(outcome, outcome.per_patient(risk), horizon).value


@dataclass(frozen=True, eq=False, repr=False)
class PredictionCheck(Shown):
    """Predicted chances of the event by a horizon, set against what happened.

    Attributes
    ----------
    observed : float
        The chance of the event by the horizon, by Kaplan-Meier or Aalen-Johansen.
    brier : float
        The mean squared error of the predictions; lower is better.
    calibration : DataFrame
        For groups of rising prediction: ``patients``, mean ``predicted``, and the
        ``observed`` chance with its 95% interval, missing if nobody in the group was followed so long.
    net_benefit : DataFrame
        By threshold: true positives per patient, less false positives weighted by the threshold's
        odds, when treating by the ``model`` and when treating ``everyone``. As in R's ``dcurves``,
        the chance of the event is estimated among the treated, and is missing if none was followed so long.
    """

    horizon: float
    observed: float
    brier: float
    calibration: pd.DataFrame
    net_benefit: pd.DataFrame

    @property
    def skill(self) -> float:
        """The share of squared error saved against giving everyone the cohort's average chance."""
        return 1 - self.brier / (self.observed * (1 - self.observed))

    def _summary(self) -> str:
        return f"Brier score {self.brier:.4f} at time {self.horizon:g}."

    def _table(self) -> pd.DataFrame:
        return self.calibration


def check_predictions(
    time: ArrayLike, event: ArrayLike, probability: ArrayLike, *, horizon: float
) -> PredictionCheck:
    """Compute the Brier score, calibration and decision curve of predicted chances.

    Parameters
    ----------
    time, event : array_like of shape (patients,)
        Follow-up, and whether it ended in the event. For other kinds of outcome, use `validate_model`.
    probability : array_like of shape (patients,)
        Each patient's chance of the event by the horizon, from a model that did not see them.
    horizon : float
        In the unit of `time`.
    """
    return check_chances(Outcome(time, event), probability, horizon)


def check_chances(outcome: Outcome, probability: ArrayLike, horizon: float | None) -> PredictionCheck:
    """Do as `check_predictions` does for any kind of outcome."""
    chance = outcome.per_patient(probability)
    if chance.min() < 0 or chance.max() > 1:
        raise InputError("Predictions must be chances between 0 and 1, not risk scores or percentages.")
    horizon = outcome.check_horizon(horizon)
    observed = weighted_mean(outcome, horizon, 1, 0).value
    curves = {
        "model": [net_benefit(outcome, chance, horizon, threshold).value for threshold in THRESHOLDS],
        "everyone": (observed - THRESHOLDS) / (1 - THRESHOLDS),
    }
    decisions = pd.DataFrame(curves, pd.Index(THRESHOLDS, name="threshold"))
    brier = weighted_mean(outcome, horizon, (1 - chance) ** 2, chance**2).value
    return PredictionCheck(horizon, observed, brier, _by_group(outcome, chance, horizon), decisions)


def weighted_mean(
    outcome: Outcome, horizon: float, if_case: np.ndarray | float, if_control: np.ndarray | float
) -> Estimate:
    """Average a quantity that depends on whether the patient had the event by the horizon."""
    censoring = outcome.censoring(horizon)
    values = np.where(outcome.event & (outcome.time <= horizon), if_case, if_control)
    weights = censoring.weights / len(outcome)
    mean = float(np.sum(weights * values))
    return Estimate(mean, censoring.influence(weights * (values - mean)))


def net_benefit(outcome: Outcome, chance: np.ndarray, horizon: float, threshold: float) -> Estimate:
    """Give the net benefit of treating the patients at or above the threshold; NaN if none was followed."""
    value, influence, treated = 0.0, np.zeros(len(outcome)), chance >= threshold
    if treated.any():
        members = outcome.take(treated)
        observed = weighted_mean(members, horizon, 1, 0)
        each = (observed.value - threshold) / (1 - threshold) if members.is_known_at(horizon) else np.nan
        value = treated.mean() * each
        influence = (treated * each - value) / len(outcome)
        influence[treated] += treated.mean() * observed.influence / (1 - threshold)
    # Two rules may part over a handful of patients, all alike by luck. As in Agresti and Coull's interval,
    # allow for two more with the event and two without.
    typical = np.square(outcome.censoring(horizon).weights).mean() / len(outcome) ** 2
    return Estimate(float(value), influence, 2 * (1 + (threshold / (1 - threshold)) ** 2) * typical)


def _by_group(outcome: Outcome, chance: np.ndarray, horizon: float) -> pd.DataFrame:
    count = int(np.clip(len(outcome) // 60, 2, 10))
    group = np.searchsorted(np.quantile(chance, np.arange(1, count) / count), chance)
    groups = []
    for rows in (np.flatnonzero(group == label) for label in np.unique(group)):
        members = outcome.take(rows)
        steps = members.incidence().loc[:horizon, "incidence":].to_numpy()
        observed = [(0, np.nan, np.nan), *steps][-1] if members.is_known_at(horizon) else UNKNOWN
        groups.append((len(rows), chance[rows].mean(), *observed))
    return pd.DataFrame(groups, columns=["patients", "predicted", "observed", "lower", "upper"])


def near_median_event(outcome: Outcome) -> float:
    """Give the events' median time, rounded to two figures if that can still serve as a horizon."""
    events = outcome.time[outcome.event]
    rounded = float(f"{np.median(events):.2g}")
    return rounded if events.min() <= rounded < outcome.time.max() else float(np.median(events))
