"""Harrell's c-index and its standard error."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..outcome import Outcome
from .discrimination import pairs_in_time, share_in_order


@dataclass(frozen=True, eq=False)
class Concordance:
    """How often the patient with the higher risk had the event first.

    Attributes
    ----------
    value : float
        (concordant + tied / 2) over all comparable pairs.
    standard_error : float
        The infinitesimal jackknife, as in R's ``concordance``.
    concordant, discordant, tied : int
        Comparable pairs whose risks are in the right order, in the wrong order, and equal.
    influence : ndarray
        Each patient's effect on `value`. Subtract two models' to get the error of their difference.
    """

    value: float
    standard_error: float
    concordant: int
    discordant: int
    tied: int
    influence: np.ndarray = field(repr=False)


def concordance(
    time: ArrayLike,
    event: ArrayLike,
    risk: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    horizon: float | None = None,
) -> Concordance:
    """Compute Harrell's c-index in O(n log n).

    A pair is comparable when one patient is known to have had the event first. An event precedes a
    censoring at the same time; two events at one time are not comparable. Equal risks earn half.

    Parameters
    ----------
    time, event, risk : array-like of shape (patients,)
        A higher risk predicts an earlier event.
    strata : array-like of shape (patients,), optional
        Only patients of one stratum are compared.
    horizon : float, optional
        Count only pairs whose first event is at or before this time.
    """
    return concordance_in(Outcome(time, event, strata), risk, np.inf if horizon is None else horizon)


def concordance_in(outcome: Outcome, risk: ArrayLike, horizon: float = np.inf) -> Concordance:
    """Do as `concordance` does for any kind of outcome. A competing event counts as a censoring."""
    cases = outcome.event & (outcome.time <= horizon)
    if not cases.any():
        raise InputError(f"There is no event{f' by the horizon of {horizon:g}' if horizon < np.inf else ''}.")
    finite = np.clip(np.asarray(risk, float), -1e300, 1e300)  # The logarithm of zero ranks well enough.
    pairs = pairs_in_time(outcome, outcome.per_patient(finite), cases.astype(float))
    concordant, tied, every = (round(count / 2) for count in pairs.sum(axis=1))
    if not every:
        raise InputError("No two patients can be compared: nobody is known to have outlived an event.")
    share = share_in_order(pairs)
    return Concordance(share.value, share.error, concordant, every - concordant - tied, tied, share.influence)
