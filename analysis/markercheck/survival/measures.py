"""The table of measures that `validate_model` gives, with their intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..estimates import UNKNOWN, Z_95, Estimate, Limits
from ..outcome import Outcome
from .calibration import linked, no_curve, slope, smooth_calibration
from .discrimination import auc, c_index
from .horizon import net_benefit, weighted_mean
from .predictions import Prediction

FEWEST_EVENTS, AMPLE_EVENTS = 10, 100
_ROWS = (
    *("harrell_c", "uno_c", "auc", "brier", "scaled_brier"),
    *("observed_expected", "slope", "ici", "net_benefit"),
)
_COLUMNS = ["estimate", "lower", "upper"]


def count_rarer(outcome: Outcome, horizon: float) -> int:
    """Count the patients with the event by the horizon, or those known to be without it if they are fewer."""
    cases = outcome.event & (outcome.time <= horizon)
    controls = ~cases & ~outcome.censoring(horizon).lost
    return int(cases.sum() if horizon == np.inf else min(cases.sum(), controls.sum()))


def paired_measures(
    outcome: Outcome, prediction: Prediction, horizon: float, threshold: float | None
) -> dict[str, Estimate]:
    """Compute the measures that can be paired between two models. A score may have an infinite horizon."""
    score, chance, found = prediction.score, prediction.chance, {}
    if outcome.kind != "yes-no":
        found["harrell_c"] = c_index(outcome, score, horizon, weighted=False)
        found["uno_c"] = c_index(outcome, score, horizon, weighted=True)
    if horizon < np.inf:
        found["auc"] = auc(outcome, score, horizon)
    if chance is None:
        return found
    found["brier"] = brier = weighted_mean(outcome, horizon, (1 - chance) ** 2, chance**2)
    observed, influence, _ = weighted_mean(outcome, horizon, 1, 0)
    null = observed * (1 - observed)  # The Brier score of giving everyone the observed chance.
    influence = (brier.value / null * (1 - 2 * observed) * influence - brier.influence) / null
    found["scaled_brier"] = Estimate(1 - brier.value / null, influence)
    if threshold is not None:
        found["net_benefit"] = net_benefit(outcome, chance, horizon, threshold)
    return found


def all_measures(
    outcome: Outcome, prediction: Prediction, horizon: float, estimates: dict[str, Estimate]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the table of measures, and the calibration curve."""
    rows, curve, events = {}, no_curve(), count_rarer(outcome, horizon)
    for name, estimate in estimates.items():
        lowest = -np.inf if name in ("scaled_brier", "net_benefit") else 0
        rows[name] = tuple(np.clip(estimate.limits, lowest, 1))
        if np.allclose(rows[name], 0) or np.allclose(rows[name], 1):  # A flawless sample hides its error.
            rows[name] = rows[name][0], np.nan, np.nan
    _, chance, linear = prediction
    if chance is not None:
        rows |= {"observed_expected": _ratio(outcome, chance, horizon), "ici": UNKNOWN}
        linear = linked(outcome, chance) if linear is None else linear
        if events >= FEWEST_EVENTS:
            curve, rows["ici"] = smooth_calibration(outcome, chance, horizon)
    if linear is not None:
        rows["slope"] = slope(outcome, linear, horizon) if events >= FEWEST_EVENTS else UNKNOWN
    table = tabulate({name: rows[name] for name in _ROWS if name in rows}, events)
    if chance is not None:  # Its limits hold with few events too.
        table.loc["observed_expected"] = rows["observed_expected"]
    return table, curve


def _ratio(outcome: Outcome, chance: np.ndarray, horizon: float) -> Limits:
    """Divide the observed chance by the mean prediction, with limits on the log scale or, for few, exact."""
    if not chance.any():
        return UNKNOWN
    observed = weighted_mean(outcome, horizon, 1, 0)
    if count_rarer(outcome, horizon) < FEWEST_EVENTS:
        share, lower, upper = (
            np.array(_exact(observed, (~outcome.censoring(horizon).lost).sum())) / chance.mean()
        )
        return share, lower, upper
    error = observed.error / observed.value
    if outcome.kind == "time":  # McLernon counts events as Poisson, which is wider unless many are censored.
        error = max(error, outcome.event[outcome.time <= horizon].sum() ** -0.5)
    ratio, factor = observed.value / chance.mean(), np.exp(Z_95 * error)
    return ratio, ratio / factor, ratio * factor


def _exact(observed: Estimate, followed: int) -> Limits:
    """Give Clopper and Pearson's limits, for as many uncensored patients as would be this precise.

    That is never taken to be more than were followed, since a few early events can hide the censoring.
    """
    from statsmodels.stats.proportion import proportion_confint

    share = observed.value
    patients = min(share * (1 - share) / observed.error**2, followed)
    lower, upper = proportion_confint(patients * share, patients, method="beta")
    return share, lower, upper


def tabulate(rows: dict[str, Limits], events: int) -> pd.DataFrame:
    """Make the table, without limits if there are too few events to trust them."""
    values = np.array([*rows.values()], float)
    if events < FEWEST_EVENTS:
        values[:, 1:] = np.nan
    return pd.DataFrame(values, pd.Index(rows, name="measure"), _COLUMNS)


def notes_on(measures: pd.DataFrame, prediction: Prediction, events: int) -> Iterator[str]:
    """Say what a reader of these measures must know."""
    found = measures["estimate"]
    if prediction.chance is not None:
        if np.isin(prediction.chance, (0, 1)).any():
            yield "For the slope and the curve, chances of 0 or 1 were moved halfway to the nearest other."
    elif prediction.linear is not None:
        yield "The model has no baseline, so it gives no chances."
    else:
        yield "These are scores, so only ranking is judged. If they are percentages, divide them by 100."
    few = f"The rarer outcome is seen in only {events} of the patients"
    if events < FEWEST_EVENTS:
        yield f"{few}: too few for most intervals, a slope or a curve."
    elif events < AMPLE_EVENTS:
        yield f"{few}, so the intervals are approximate."
    if events >= FEWEST_EVENTS and np.isnan(found.get("slope", 0)):
        yield "No slope can be fitted: the predictions do not vary, or separate the outcomes."
    if round(found.get("auc", 0.5), 9) in (0, 1):
        yield "The predictions separate the outcomes completely. Check that they were not made from them."
    if np.isnan(found.get("net_benefit", 0)):
        yield "No patient above the threshold was followed to the horizon."
    if not 0.2 < found.get("observed_expected", 1) < 5:
        yield "The predictions are out over fivefold. Check that they are for this event and this horizon."
