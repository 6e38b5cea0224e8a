"""How well risks rank the patients: c-indices and the AUC, each a weighted share of ordered pairs."""

import numpy as np

from .._kernels.pairs import count_pairs, new_tally
from ..estimates import Estimate
from ..outcome import Outcome


def auc(outcome: Outcome, risk: np.ndarray, horizon: float | None) -> Estimate:
    """Find how often a case has a higher risk than a control of the same stratum."""
    horizon = outcome.check_horizon(horizon)
    cases, controls = outcome.weights(horizon)
    value, direct, _ = share_in_order(_pairs(outcome, risk, cases == 0, cases, controls))
    return Estimate(value, outcome.censoring(horizon).influence(direct))


def c_index(outcome: Outcome, risk: np.ndarray, horizon: float, *, weighted: bool) -> Estimate:
    """Compute Harrell's c up to the horizon, or Uno's if pairs are `weighted` for censoring.

    As Wolbers proposed, a patient with the competing event is known never to have the event of interest.
    The error takes the weights as known, as R's ``concordance`` does.
    """
    weights = outcome.censoring(horizon).weights if weighted else np.ones(len(outcome))
    cases = weights * (outcome.event & (outcome.time <= horizon))
    pairs = pairs_in_time(outcome, risk, cases**2)
    if (forestalled := outcome.ended & ~outcome.event).any():
        pairs += _pairs(outcome, risk, -_places(outcome), cases, weights * forestalled)
    return share_in_order(pairs)


def pairs_in_time(outcome: Outcome, risk: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """Weigh each patient's pairs in which a case had the event first: concordant, tied, and all."""
    return _pairs(outcome, risk, _places(outcome), cases, np.ones(len(outcome)))


def _places(outcome: Outcome) -> np.ndarray:
    """Order the patients in time, with events before censorings."""
    return 2 * outcome.risk_sets()[1] + ~outcome.event


def share_in_order(pairs: np.ndarray) -> Estimate:
    """Give the share of pairs that are concordant, in which a tie earns half."""
    ordered, every = pairs[0] + pairs[1] / 2, pairs[2]
    if not every.any():
        return Estimate(np.nan, every)
    value = ordered.sum() / every.sum()
    return Estimate(float(value), 2 * (ordered - value * every) / every.sum())


def _pairs(
    outcome: Outcome, risk: np.ndarray, place: np.ndarray, as_first: np.ndarray, as_last: np.ndarray
) -> np.ndarray:
    """Weigh each patient's pairs: those whose first by `place` has the higher risk, an equal one, or any."""
    pairs = np.zeros((3, len(outcome)))
    for rows in outcome.by_stratum.values():
        rows = rows[np.argsort(place[rows], kind="stable")]
        at, risks = place[rows].astype(np.int64), risk[rows].astype(float)
        first, last = as_first[rows], as_last[rows]
        pairs[:, rows] = last * _earlier(at, -risks, first)
        pairs[:, rows] += first * _earlier(-at[::-1], risks[::-1].copy(), last[::-1].copy())[:, ::-1]
    return pairs


def _earlier(place: np.ndarray, risk: np.ndarray, weight: np.ndarray) -> np.ndarray:
    tally = new_tally(len(place))
    count_pairs(risk, weight, place.searchsorted(place), np.array([0, len(place)]), tally)
    return np.array([tally.below, tally.equal, tally.among])
