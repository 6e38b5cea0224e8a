"""Kaplan-Meier curves."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..outcome import Outcome

Z_95 = 1.959963984540054


def kaplan_meier(time: ArrayLike, event: ArrayLike) -> pd.DataFrame:
    """Estimate the share of patients still free of the event.

    Parameters
    ----------
    time, event : array_like of shape (patients,)
        Follow-up, and whether it ended in the event.

    Returns
    -------
    DataFrame
        A row for each distinct time: ``at_risk``, ``events``, ``survival``, and a 95% interval
        (``lower``, ``upper``) from Greenwood's variance on the log-log scale. The interval is
        missing where the curve is at 0 or 1.
    """
    from lifelines import KaplanMeierFitter  # Slow to import.

    outcome = Outcome(time, event)
    fit = KaplanMeierFitter().fit(outcome.time, outcome.event)
    parts = fit.event_table[["at_risk", "observed"]], fit.survival_function_, fit.confidence_interval_
    curve = pd.concat(parts, axis=1).set_axis(["at_risk", "events", "survival", "lower", "upper"], axis=1)
    curve.loc[curve["survival"].isin([0, 1]), ["lower", "upper"]] = np.nan
    return curve.loc[outcome.time.min() :].rename_axis("time")


def median_follow_up(time: ArrayLike, event: ArrayLike) -> float:
    """Give the median follow-up by reverse Kaplan-Meier, in which censoring counts as the event.

    It is NaN if that curve never falls to a half, as when nobody is censored.
    """
    outcome = Outcome(time, event)
    followed = kaplan_meier(outcome.time, ~outcome.event)["survival"]
    return float(followed.index[followed <= 0.5 + 1e-9].min())
