"""Turns a choice of statistic into a function that scores a run of shuffles."""

import threading
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from numbers import Real
from typing import ClassVar

import numpy as np

from .._kernels import shuffles as kernels
from .._kernels.algebra import factorise
from .._kernels.likelihood import State
from .._kernels.models import Folds, Model
from .._kernels.newton import FLAT, Solver, evaluate, maximise, new_solver
from .._kernels.path import Path, new_path
from .._kernels.shuffles import ACTUAL, Deck, Reference, run_shuffles
from ..cohort import Cohort, Variables
from ..errors import InputError, check_choice
from ..parallel import Workers, single_threaded
from ..survival.cross_validation import validation_folds
from ..survival.lasso import FOLDS, lasso_select, penalised_columns, penalty_folds
from ..survival.problem import Problem, check_fittable, new_folds
from .engine import Scorer, Scores
from .schemes import draw_cohort
from .scores import adaptive_scorer, global_scorer

Statistic = str | Callable[[Cohort], float]

BUILT_IN = {
    "concordance": kernels.CONCORDANCE,
    "likelihood": kernels.LIKELIHOOD,
    "cv-concordance": kernels.CV_CONCORDANCE,
    "cv-likelihood": kernels.CV_LIKELIHOOD,
}
SCORES = ("score", "adaptive-score")


class _Workspace(threading.local):
    """One thread's arrays, kept from one run of shuffles to the next. They never travel to a worker."""

    arrays: tuple[Model, Path | None, Folds | None] | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Workspace, ()


@dataclass(frozen=True, eq=False)
class CompiledScorer:
    """Scores shuffles by a built-in statistic, without the interpreter lock."""

    statistic: int
    problem: Problem
    deck: Deck
    reference: Reference
    lasso: tuple[np.ndarray, np.ndarray] | None
    assignment: np.ndarray | None
    workspace: _Workspace = field(default_factory=_Workspace)
    block: ClassVar[int] = 1
    workers: ClassVar[Workers] = "threads"

    @property
    def seconds(self) -> float:
        """A fit's cost grows with the design. A LASSO search is worth 25 fits, and each fold repeats it."""
        fits = (1 if self.lasso is None else 25) * (1 if self.assignment is None else 1 + FOLDS)
        return (1e-6 + 1e-8 * self.problem.raw.size) * fits

    def __call__(self, indices: range) -> Scores:
        if self.workspace.arrays is None or indices.start == ACTUAL:  # Shuffles overwrite the design.
            path = None if self.lasso is None else new_path(self.problem.sets, *self.lasso)
            folds = None if self.assignment is None else new_folds(self.assignment, len(self.problem.raw))
            self.workspace.arrays = self.problem.new_model(path, own_copy=True), path, folds
        scores = np.zeros(len(indices)), np.zeros(len(indices), bool)
        run_shuffles(
            self.statistic, indices.start, self.deck, self.reference, *self.workspace.arrays, *scores
        )
        return scores


@dataclass(frozen=True, eq=False)
class FunctionScorer:
    """Scores shuffles by a user's function of a cohort."""

    function: Callable[[Cohort], float]
    problem: Problem
    deck: Deck
    block: ClassVar[int] = 1
    workers: ClassVar[Workers] = "processes"
    seconds = 0.05  # It cannot be known, and small batches harm a quick function less than large a slow one.

    def __call__(self, indices: range) -> Scores:
        values = np.array([self._score(index) for index in indices], float)
        return values, np.isnan(values)

    def _score(self, index: int) -> float:
        actual = self.problem.cohort
        try:
            # The function gets a copy, so that changing it cannot reach the user's data or later shuffles.
            value = self.function(
                deepcopy(actual) if index == ACTUAL else draw_cohort(self.problem, self.deck, index)
            )
        except InputError:
            if index == ACTUAL:
                raise
            return np.nan
        if not isinstance(value, Real):
            raise InputError(f"The statistic must return one number, not a {type(value).__name__}.")
        return float(value)


def new_scorer(
    statistic: Statistic,
    problem: Problem,
    deck: Deck,
    selecting: bool,
    unpenalised: Variables | None,
    ties: str,
) -> Scorer:
    """Check the settings against the cohort, and do once whatever no shuffle changes."""
    cohort, design = problem.cohort, problem.cohort.design
    fixed = np.ones(len(design.columns), bool)
    fixed[deck.columns] = False
    if unpenalised is None:
        unpenalised = design.variables[fixed] if statistic == "cv-likelihood" else ()
    if callable(statistic):
        kept = set(cohort.resolve(unpenalised))
        kept.update(design.columns[cohort.column_mask(unpenalised)])

        def after_selection(drawn: Cohort) -> float:
            free = kept.intersection(drawn.data)
            return statistic(lasso_select(drawn, unpenalised=free, ties=ties, rng=deck.seed).cohort)

        return FunctionScorer(after_selection if selecting else statistic, problem, deck)

    check_choice("statistic", statistic, [*BUILT_IN, *SCORES])
    if statistic in SCORES:
        if selecting:
            raise InputError("A score statistic fits no markers, so it takes no selection.")
        check_fittable(problem, fixed)
        state = _fit_fixed(problem, fixed)[1].state
        if statistic == "score":
            return global_scorer(deck, state.residual, _variances(problem, state))
        left = np.array(cohort.observed.residuals(problem.unsorted(state.risk)))[..., problem.order]
        stretch = np.full(len(cohort), deck.inflation)
        return adaptive_scorer(deck, deck.moving[None], left[0], left[1], stretch)
    lasso, reference = None, Reference(np.zeros(len(fixed)), 0.0, np.zeros(0), np.zeros((0, 0)))
    if selecting or statistic == "cv-likelihood":
        lasso = penalised_columns(problem, unpenalised), penalty_folds(problem, deck.seed)
    else:
        check_fittable(problem)
        reference.beta[fixed], solver = _fit_fixed(problem, fixed)
        steering = _typical_information(problem, deck, fixed, solver)
        reference = Reference(reference.beta, solver.start[0], solver.state.residual, steering)
    validated = statistic == "cv-concordance"
    assignment = validation_folds(cohort.observed, FOLDS, deck.seed, 0)[problem.order] if validated else None
    return CompiledScorer(BUILT_IN[statistic], problem, deck, reference, lasso, assignment)


def _fit_fixed(problem: Problem, fixed: np.ndarray) -> tuple[np.ndarray, Solver]:
    """Fit the unshuffled columns alone; the solver holds their likelihood, residuals and information."""
    x = problem.filled()[fixed]
    beta, solver = np.zeros(len(x)), new_solver(problem.sets, len(x))
    maximise(x, beta, problem.sets, solver, False)
    solver.start[0] = evaluate(x, beta, problem.sets, solver)
    return beta, solver


def _variances(problem: Problem, state: State) -> np.ndarray:
    """Give the variance of each patient's residual, which in a Cox model is their expected events."""
    return state.ratio if problem.sets.logistic else problem.sets.event - state.residual


def _typical_information(problem: Problem, deck: Deck, fixed: np.ndarray, solver: Solver) -> np.ndarray:
    """Factorise the information averaged over shuffles, which saves each shuffle its first Hessian."""
    events, moving = _variances(problem, solver.state).sum(), np.nan_to_num(deck.moving)
    # Every column is a combination of the fixed ones plus a part that shuffling makes independent of them.
    loadings = np.eye(len(fixed))[:, fixed]
    with single_threaded():
        if len(deck.staying):
            loadings[~fixed] = np.linalg.lstsq(problem.filled()[fixed].T, np.nan_to_num(deck.staying).T)[0].T
        typical = loadings @ solver.information @ loadings.T
        together = deck.groups[:, None] == deck.groups
        typical[np.ix_(~fixed, ~fixed)] += moving @ moving.T * together * events / moving.shape[1]
    return np.zeros((0, 0)) if factorise(typical, len(typical), FLAT * events) else typical
