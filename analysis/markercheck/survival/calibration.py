"""Whether predicted chances are right: the calibration slope, a smooth curve and its distance from ideal.

Each comes from regressing the outcome on the predictions: by Cox's model for a time, logistic regression
for yes or no, and pseudo-values for competing risks.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..baseline import Intercepts
from ..cohort import Cohort
from ..errors import InputError
from ..estimates import UNKNOWN, Z_95, Limits
from ..outcome import Outcome
from ..shapes import spline_columns
from .cox import CoxFit, fit_cox
from .horizon import weighted_mean

_KNOTS, _CURVE_POINTS = (0.1, 0.5, 0.9), 50


class _Regression(NamedTuple):
    """The intercept and then the coefficients, on the scale of `linked`."""

    coefficients: np.ndarray
    covariance: np.ndarray


def linked(outcome: Outcome, chance: np.ndarray) -> np.ndarray:
    """Put chances on the model's scale. One rounded to 0 or 1 moves halfway to the nearest other."""
    inside = chance[(chance > 0) & (chance < 1)]
    chance = chance.clip(inside.min(initial=0.5) / 2, min((1 + inside.max(initial=0.5)) / 2, 1 - 1e-16))
    return special.logit(chance) if outcome.kind == "yes-no" else np.log(-np.log1p(-chance))


def _chance(outcome: Outcome, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Undo `linked`, and give the derivative too."""
    if outcome.kind == "yes-no":
        return special.expit(linear), special.expit(linear) * special.expit(-linear)
    hazard = np.exp(np.minimum(linear, 50))
    return -np.expm1(-hazard), hazard * np.exp(-hazard)


def slope(outcome: Outcome, linear: np.ndarray, horizon: float) -> Limits:
    """Give the coefficient of the linear predictor, with Wald's limits; NaN if it cannot be fitted."""
    with suppress(InputError):
        coefficients, covariance = _regress(outcome, linear[:, None], horizon, outcome.strata)
        margin = Z_95 * covariance[-1, -1] ** 0.5
        return coefficients[-1], coefficients[-1] - margin, coefficients[-1] + margin
    return UNKNOWN


def smooth_calibration(outcome: Outcome, chance: np.ndarray, horizon: float) -> tuple[pd.DataFrame, Limits]:
    """Give the curve over the middle 98% of predictions, and its mean distance from them: the ICI.

    It is a restricted cubic spline with three knots, or a line where that cannot be fitted.
    """
    grid = np.linspace(np.quantile(chance, 0.01), np.quantile(chance, 0.99), _CURVE_POINTS)
    linear, n = linked(outcome, np.append(chance, grid)), len(chance)
    knots = np.quantile(linear[:n], _KNOTS)
    spline = [spline_columns(linear, knots).T] if np.diff(knots).all() else []
    for columns in (*spline, linear[:, None]):
        with suppress(InputError):
            fit = _regress(outcome, columns[:n], horizon, None)
            design = np.column_stack([np.ones(len(columns)), columns])
            return _curve(outcome, fit, design[n:], grid), _ici(outcome, fit, design[:n], chance)
    if np.ptp(chance):
        return no_curve(), UNKNOWN
    observed = weighted_mean(outcome, horizon, 1, 0)  # One chance for everyone leaves one point to judge.
    gap, margin = abs(observed.value - chance[0]), Z_95 * observed.error
    return no_curve(), (gap, max(gap - margin, 0), gap + margin)


def no_curve() -> pd.DataFrame:
    """Give a calibration curve without points."""
    return pd.DataFrame(columns=["predicted", "observed", "lower", "upper"], dtype=float)


def _curve(outcome: Outcome, fit: _Regression, design: np.ndarray, grid: np.ndarray) -> pd.DataFrame:
    margin = Z_95 * np.sqrt((design @ fit.covariance * design).sum(axis=1))
    observed = _chance(outcome, design @ fit.coefficients + np.outer([0, -1, 1], margin))[0]
    return pd.DataFrame(np.column_stack([grid, *observed]), columns=no_curve().columns)


def _ici(outcome: Outcome, fit: _Regression, design: np.ndarray, chance: np.ndarray) -> Limits:
    observed, rise = _chance(outcome, design @ fit.coefficients)
    ici = float(np.abs(observed - chance).mean())
    gradients = np.array([rise * np.sign(observed - chance), rise]) @ design / len(chance)
    errors = np.sqrt((gradients @ fit.covariance * gradients).sum(axis=1))
    # Noise alone puts a curve off the diagonal, on sides that it chooses itself. So the lower limit allows
    # for any choice of sides, as Scheffé's does, and the upper for the curve's lying all on one.
    reach = special.chdtri(design.shape[1], 0.05) ** 0.5
    return ici, max(ici - reach * errors[0], 0), min(ici + Z_95 * errors.max(), 1)


def _regress(outcome: Outcome, columns: np.ndarray, horizon: float, strata: np.ndarray | None) -> _Regression:
    if outcome.kind == "competing":
        return _by_pseudo_values(outcome, columns, horizon)
    data = pd.DataFrame(columns).rename(columns=str)
    cut = np.minimum(outcome.time, horizon), outcome.event & (outcome.time <= horizon)
    fit = fit_cox(Cohort(data, *cut, tuple(data), (), strata, yes_no=outcome.kind == "yes-no"), "efron")
    if not fit.converged:
        raise InputError("The predictions separate the outcomes.")
    # The level at the average patient is independent of the coefficients.
    level, variance, average = (_log_odds if fit.cohort.yes_no else _log_hazard)(fit, columns)
    beta, shift = fit.coefficients.to_numpy(), np.vstack([-average, np.eye(len(average))])
    covariance = shift @ fit.covariance.to_numpy() @ shift.T
    covariance[0, 0] += variance
    return _Regression(np.append(level - fit.centre @ beta, beta), covariance)


def _log_odds(fit: CoxFit, columns: np.ndarray) -> tuple[float, float, np.ndarray]:
    """Give the intercept, its variance were the coefficients known, and how it falls as they rise."""
    level = Intercepts.fit(fit.cohort.event, fit.risk, {None: np.arange(len(columns))}).log_odds[None]
    weight = _chance(fit.cohort.observed, level + fit.risk)[1]
    return level, 1 / weight.sum(), weight @ columns / weight.sum()


def _log_hazard(fit: CoxFit, columns: np.ndarray) -> tuple[float, float, np.ndarray]:
    """Give the same for the log of the cumulative hazard at the end of follow-up."""
    outcome = Outcome(fit.cohort.time, fit.cohort.event)
    _, place, _, events = outcome.risk_sets()
    ratio = np.exp(fit.risk - fit.risk.max())
    total, *sums = (np.bincount(place, ratio * each)[::-1].cumsum()[::-1] for each in (1, *columns.T))
    shares = events / total / np.sum(events / total)
    level = outcome.baseline(fit.risk, fit.ties).log_hazards[None].iloc[-1]
    return level, np.sum(shares**2 / np.maximum(events, 1)), np.array(sums) @ (shares / total)


def _by_pseudo_values(outcome: Outcome, columns: np.ndarray, horizon: float) -> _Regression:
    """Fit each patient's share in the Aalen-Johansen estimate by least squares, with sandwich errors."""
    from scipy.optimize import least_squares

    observed = weighted_mean(outcome, horizon, 1, 0)
    pseudo = observed.value + len(outcome) * observed.influence
    design = np.column_stack([np.ones(len(outcome)), columns])
    fit = least_squares(
        lambda beta: _chance(outcome, design @ beta)[0] - pseudo,
        np.eye(design.shape[1])[0] * np.log(-np.log1p(-observed.value)),
        lambda beta: _chance(outcome, design @ beta)[1][:, None] * design,
        method="lm",
        ftol=1e-12,
        max_nfev=100,
    )
    if not fit.success or np.linalg.cond(fit.jac) > 1e7:
        raise InputError("The predictions do not vary, or separate the outcomes.")
    influence = np.linalg.solve(fit.jac.T @ fit.jac, fit.jac.T * fit.fun)
    return _Regression(fit.x, influence @ influence.T)
