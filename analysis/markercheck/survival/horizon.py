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
from ..outcome import Outcome
from .curves import kaplan_meier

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
    risk, (cases, controls) = outcome.per_patient(risk), outcome.weights(horizon)
    ordered = pairs = 0.0
    for rows in outcome.by_stratum.values():
        rank = np.unique(risk[rows], return_inverse=True)[1]
        level = np.bincount(rank, controls[rows])
        ordered += np.bincount(rank, cases[rows]) @ (level.cumsum() - level / 2)
        pairs += cases[rows].sum() * level.sum()
    return float(ordered / pairs) if pairs else np.nan


@dataclass(frozen=True, eq=False, repr=False)
class PredictionCheck(Shown):
    """Predicted chances of the event by a horizon, set against what happened.

    Attributes
    ----------
    observed : float
        The Kaplan-Meier chance of the event by the horizon.
    brier : float
        The mean squared error of the predictions; lower is better.
    calibration : DataFrame
        For groups of rising prediction: ``patients``, mean ``predicted``, and the Kaplan-Meier
        ``observed`` chance with its 95% interval, missing if nobody in the group was followed so long.
    net_benefit : DataFrame
        By threshold: true positives per patient, less false positives weighted by the threshold's
        odds, when treating by the ``model`` and when treating ``everyone``.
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
    probability : array_like of shape (patients,)
        Each patient's chance of the event by the horizon, from a model that did not see them.
    horizon : float
        In the unit of `time`.
    """
    outcome = Outcome(time, event)
    time, event, probability = outcome.time, outcome.event, outcome.per_patient(probability)
    if probability.min() < 0 or probability.max() > 1:
        raise InputError("Predictions must be chances between 0 and 1, not risk scores.")
    cases, controls = (weights / len(time) for weights in outcome.weights(horizon))
    brier = cases @ (1 - probability) ** 2 + controls @ probability**2

    thresholds_reached = np.searchsorted(THRESHOLDS, probability, side="right")
    true, false = (
        np.bincount(thresholds_reached, weights, len(THRESHOLDS) + 1)[::-1].cumsum()[::-1]
        for weights in (cases, controls)
    )
    odds = THRESHOLDS / (1 - THRESHOLDS)
    net_benefit = pd.DataFrame(
        {"model": true[1:] - odds * false[1:], "everyone": true[0] - odds * false[0]},
        index=pd.Index(THRESHOLDS, name="threshold"),
    )

    n_groups = int(np.clip(len(time) // 60, 2, 10))
    group = np.searchsorted(np.quantile(probability, np.arange(1, n_groups) / n_groups), probability)
    groups = []
    for rows in (np.flatnonzero(group == label) for label in np.unique(group)):
        # Cutting follow-up at the horizon puts the estimate in the curve's last row.
        curve = kaplan_meier(np.minimum(time[rows], horizon), event[rows] & (time[rows] <= horizon))
        survival, lower, upper = curve.to_numpy()[-1, 2:]
        if curve.index[-1] < horizon and survival > 0:
            survival = lower = upper = np.nan
        groups.append((len(rows), probability[rows].mean(), 1 - survival, 1 - upper, 1 - lower))
    calibration = pd.DataFrame(groups, columns=["patients", "predicted", "observed", "lower", "upper"])
    return PredictionCheck(horizon, float(true[0]), float(brier), calibration, net_benefit)
