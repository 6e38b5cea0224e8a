"""Compares how two fixed sets of risks rank the same patients."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from ..outcome import Outcome
from .concordance import concordance
from .gain import Gain


@dataclass(frozen=True, repr=False)
class Comparison(Gain):
    """The gain of one frozen model over another, with a test that keeps its level when events are few.

    Attributes
    ----------
    standard_error : float
        The paired infinitesimal jackknife, as from a contrast of R's ``concordance``.
    null_error : float
        The standard error if nothing is gained. The jackknife takes a few like events for certainty, so
        it is raised towards what exchanging the patients' outcomes would give; in large cohorts, hardly.
    df : float
        Degrees of freedom of the t distribution behind `pvalue` and `interval`.
    """

    null_error: float
    df: float

    @property
    def pvalue(self) -> float:
        """The one-sided test that the combined model has the higher c-index."""
        return float(stdtr(self.df, -self.value / self.null_error)) if self.null_error else 1.0

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the gain. It lies above zero exactly when `pvalue` is below 0.025."""
        t = float(stdtrit(self.df, 0.975))
        margin = t * self.null_error
        if margin < abs(self.value):
            # As in Wilson's interval, a limit is judged by the variance at that limit. Here it runs in a
            # straight line from the jackknife's at the estimate to the null's at zero.
            half = t**2 * (self.null_error**2 - self.standard_error**2) / abs(self.value) / 2
            margin = half + float(np.hypot(half, t * self.standard_error))
        return max(self.value - margin, -1.0), min(self.value + margin, 1.0)

    def _table(self) -> pd.DataFrame:
        return super()._table().assign(p=self.pvalue)


def _pairs(time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count each patient's comparable pairs: as the first to have the event, and as the one who lasted."""
    place = 2 * np.unique(time, return_inverse=True)[1] + ~event
    first = event * (len(place) - np.searchsorted(np.sort(place), place, "right"))
    return first, np.searchsorted(np.sort(place[event]), place)


def _exchange(
    time: np.ndarray, event: np.ndarray, old: np.ndarray, new: np.ndarray, strata: np.ndarray | None
) -> tuple[float, float, float]:
    """Give the gain's variance, skewness and degrees of freedom if outcomes were dealt anew within strata.

    To first order, the gain in concordant pairs is the sum over patients of their Gehan score (pairs as
    the first less pairs as the last) times the share of their stratum that they overtake.
    """
    groups = pd.DataFrame({"old": old, "new": new}).groupby(np.zeros(len(time)) if strata is None else strata)
    ranks, firsts, sums = groups.rank().to_numpy(), np.zeros(len(time)), np.zeros(4)
    for rows in groups.indices.values():
        firsts[rows], lasts = _pairs(time[rows], event[rows])
        scores, moves = firsts[rows] - lasts, (ranks[rows, 1] - ranks[rows, 0]) / len(rows)
        sums += [np.sum(scores**a) * np.mean(moves**b) for a, b in ((2, 0), (2, 2), (3, 3), (2, 4))]
    weight, variance, third, fourth = sums.tolist()
    pairs = float(firsts.sum())
    # Events count by the pairs that they lead. If few patients move, as with a rare mutation, few events
    # bear on the gain, and Satterthwaite's rule lowers the degrees of freedom by the kurtosis of the moves.
    df = pairs**2 / float(firsts @ firsts) - 1
    if not variance:
        return 0, 0, max(df, 1)
    df *= 2 / max(weight * fourth / variance**2 - 1, 2)
    return variance / pairs**2, third / variance**1.5, max(df, 1)


def compare_risks(
    outcome: Outcome, clinical: np.ndarray, combined: np.ndarray, horizon: float = np.inf
) -> Comparison:
    """Compare the c-indices, up to the horizon, of two sets of risks that were made without this outcome."""
    never = outcome.ended & ~outcome.event  # After a competing event, a patient outlasts everyone.
    time, strata = np.where(never, outcome.time.max() + 1, outcome.time), outcome.strata
    event = outcome.event & (time <= horizon)
    old, new = (concordance(time, event, risk, strata=strata) for risk in (clinical, combined))
    error = float(np.linalg.norm(new.influence - old.influence))

    exchanged, skewness, df = _exchange(time, event, clinical, combined, strata)
    # A jackknife variance that owes its smallness to luck falls short by about the skewness times z, and
    # by more with few events. Any further shortfall is real: models that rank well make the gain steadier.
    allowance = min(exchanged - error**2, exchanged * (2 * abs(skewness) + 2 / df))
    return Comparison(old.value, new.value, error, (error**2 + max(allowance, 0)) ** 0.5, df)
