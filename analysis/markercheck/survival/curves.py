"""Kaplan-Meier and Aalen-Johansen curves."""

import pandas as pd
from numpy.typing import ArrayLike

from ..outcome import Outcome, new_outcome


def cumulative_incidence(
    time: ArrayLike, event: ArrayLike, competing: ArrayLike | None = None
) -> pd.DataFrame:
    """Estimate the share of patients who have had the event, by Aalen and Johansen's method.

    Parameters
    ----------
    time, event : array_like of shape (patients,)
        Follow-up, and whether it ended in the event.
    competing : array_like of shape (patients,), optional
        Whether it ended in an event that forestalls that one. Without any, this is one less Kaplan-Meier.

    Returns
    -------
    DataFrame
        A row for each distinct time: ``at_risk``, ``events``, ``incidence``, and a 95% interval
        (``lower``, ``upper``) as in `kaplan_meier`, which is missing once nobody is left.
    """
    return new_outcome(time, event, None, competing, False).incidence()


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
    curve = cumulative_incidence(time, event)
    return curve[["at_risk", "events"]].assign(
        survival=1 - curve["incidence"], lower=1 - curve["upper"], upper=1 - curve["lower"]
    )


def median_follow_up(time: ArrayLike, event: ArrayLike) -> float:
    """Give the median follow-up by reverse Kaplan-Meier, in which censoring counts as the event.

    It is NaN if that curve never falls to a half, as when nobody is censored. With competing risks,
    `event` marks either event.
    """
    return Outcome(time, event).median_follow_up()
