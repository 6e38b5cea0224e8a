"""Builds a whole model (imputation, selection, fit) on the training patients, and cross-validates that."""

import math
from typing import NamedTuple

import numpy as np

from .algebra import Array, combine, copy
from .bundles import bundle
from .compiler import entry
from .likelihood import RiskSets
from .newton import CONVERGED, DIVERGED, SINGULAR, Solver, refit
from .pairs import Tally, c_index
from .path import STEPS, Path, refine, restart, search


@bundle
class Model(NamedTuple):
    """A design and everything needed to fit it. A `Path` travels beside it, or None for no selection."""

    raw: Array  # The design, with NaN for missing values.
    x: Array  # The design after imputation; the same array if nothing is missing.
    imputing: bool
    refitting: bool  # Whether selected columns are fitted again without a penalty.
    beta: Array
    sets: RiskSets
    solver: Solver
    tally: Tally


@bundle
class Folds(NamedTuple):
    """One partition of the patients, and what each fold's model achieved."""

    assignment: Array  # By patient.
    coefficients: Array  # By fold and column.
    results: Array  # By fold: c in the training patients, c in the held-out ones, and how the fit ended.
    held_out_risk: Array  # By patient.
    used: Array  # By fold.


@entry
def impute(raw: Array, weight: Array, x: Array) -> None:
    """Copy the design, filling each gap with the mean of the training patients."""
    for j in range(len(raw)):
        total = count = 0.0
        for i in range(len(weight)):
            if weight[i] and not math.isnan(raw[j, i]):
                total, count = total + raw[j, i], count + 1
        for i in range(len(weight)):
            x[j, i] = total / max(count, 1.0) if math.isnan(raw[j, i]) else raw[j, i]


@entry
def build(model: Model, path: Path | None, beta: Array, steered: bool) -> tuple[float, int]:
    """Fit on the training patients, leaving everyone's risk in the state; give the likelihood and ending.

    Without selection the fit starts from `beta`, `steered` as in `maximise`.
    Shrunken coefficients have no likelihood here.
    """
    x, sets, solver = model.x, model.sets, model.solver
    if model.imputing:
        impute(model.raw, solver.state.weight, x)
    if path is None:
        return refit(x, beta, sets, solver, steered)
    else:  # Numba drops this branch, and its compilation, when there is no path.
        best, _, _, searched = search(x, STEPS, False, False, sets, solver, path, beta)
        settled = refine(x, path.profile[best, 0], sets, solver, path, beta)
        size, trouble = restart(x, beta, path), CONVERGED if searched and settled else DIVERGED
        if not model.refitting:
            combine(path.x[:size], path.lead, solver.state.risk)
            return np.nan, trouble
        value, ending = refit(path.x[:size], path.lead[:size], sets, solver, False)
        for j in range(size):
            beta[path.members[j]] = path.lead[j]
        return value, max(ending, trouble)


@entry
def validate(model: Model, path: Path | None, folds: Folds, first: int, end: int) -> None:
    """Build the model again without each of these folds in turn, starting from ``model.beta``."""
    weight, risk = model.solver.state.weight, model.solver.state.risk
    for fold in range(first, end):
        for i in range(len(weight)):
            weight[i] = folds.assignment[i] != fold
        copy(model.beta, folds.coefficients[fold])
        folds.results[fold, 2] = build(model, path, folds.coefficients[fold], False)[1]
        folds.results[fold, 0] = c_index(risk, weight, model.sets, model.tally)
        for i in range(len(weight)):
            weight[i] = 1 - weight[i]
            if weight[i]:
                folds.held_out_risk[i] = risk[i]
        folds.results[fold, 1] = c_index(risk, weight, model.sets, model.tally)
    weight[:] = 1.0


@entry
def optimism(results: Array, used: Array) -> float:
    """Give mean training c minus mean held-out c, marking in `used` the folds that have both."""
    total = count = 0.0
    for fold in range(len(results)):
        gap = results[fold, 0] - results[fold, 1]
        used[fold] = results[fold, 2] != SINGULAR and not math.isnan(gap)
        if used[fold]:
            total, count = total + gap, count + 1
    return total / count
