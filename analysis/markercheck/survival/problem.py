"""Puts a cohort into the form that the kernels work on, and refuses designs that cannot be fitted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from .._kernels.algebra import factorise
from .._kernels.likelihood import RiskSets
from .._kernels.models import Folds, Model, impute
from .._kernels.newton import FLAT, evaluate, new_solver
from .._kernels.pairs import new_tally
from .._kernels.path import Path
from ..cohort import Cohort
from ..errors import InputError, check_choice, name_some
from ..risk_sets import new_risk_sets
from ..standardising import mean_and_sd, row_blocks

TIES = ("breslow", "efron")
MAX_UNPENALISED = 2000

Result = TypeVar("Result")
_SMALL = 100_000  # Values in a cohort. Past this, setting up is little of the work and much of the memory.
_REMEMBERED: WeakKeyDictionary[Cohort, dict[Callable[..., Any], Any]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Problem:
    """A cohort's design, standardised (divisor n), transposed and sorted as the kernels expect."""

    cohort: Cohort
    order: np.ndarray
    sets: RiskSets
    raw: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    has_gaps: bool
    turns: tuple[tuple[np.ndarray, np.ndarray], ...] = ()  # Some columns, and the matrix that mixed them.

    def untangled(self, penalised: np.ndarray) -> "Problem":
        """Make each unpenalised spline's columns uncorrelated, or the LASSO's descent would crawl."""
        variables, turns, raw = self.cohort.design.variables, [], self.raw
        for name in self.cohort.encoder.knots:
            if not penalised[own := np.flatnonzero(variables == name)].any():
                known = np.nan_to_num(raw[own])
                turns.append((own, np.linalg.inv(np.linalg.cholesky(known @ known.T / raw.shape[1]))))
                raw = raw.copy() if raw is self.raw else raw
                raw[own] = turns[-1][1] @ raw[own]
        return replace(self, raw=raw, turns=tuple(turns))

    def relearn(self, training: np.ndarray, out: np.ndarray) -> None:
        """Write the design in the form of `raw`, with ranks and knots learnt from the marked patients."""
        self.cohort.encoder.learnt_from(training).encode(out=out)
        for block in row_blocks(out):
            centred = out[block].take(self.order, axis=1)
            centred -= self.centre[block, None]
            np.divide(centred, self.scale[block, None], out=out[block])
        for columns, turn in self.turns:
            out[columns] = turn @ out[columns]

    def in_units(self, beta: np.ndarray) -> np.ndarray:
        """Turn the kernels' coefficients, on the last axis, into those of the design's columns."""
        beta = beta.copy()
        for columns, turn in self.turns:
            beta[..., columns] = beta[..., columns] @ turn
        return beta / self.scale

    def new_model(self, path: Path | None = None, *, refitting: bool = True, own_copy: bool = False) -> Model:
        """Make one worker's arrays; with `own_copy` it may overwrite the design."""
        raw = self.raw.copy() if own_copy else self.raw
        x = self.filled() if self.has_gaps else raw
        solver = new_solver(self.sets, len(x) if path is None else len(path.lead))
        return Model(
            raw, x, self.has_gaps, refitting, np.zeros(len(x)), self.sets, solver, new_tally(x.shape[1])
        )

    def filled(self) -> np.ndarray:
        """Give the design with each gap holding its column's mean."""
        if not self.has_gaps:
            return self.raw
        x = np.empty_like(self.raw)
        impute(self.raw, np.ones(len(self.order)), x)
        return x

    def unsorted(self, by_row: np.ndarray) -> np.ndarray:
        """Put values on the last axis back into the cohort's order."""
        restored = np.empty_like(by_row)
        restored[..., self.order] = by_row
        return restored


def prepare(cohort: Cohort, ties: str) -> Problem:
    """Sort and standardise a cohort."""
    if not isinstance(cohort, Cohort):
        raise InputError(f"Expected a cohort from read_cohort or load_cohort, not a {type(cohort).__name__}.")
    check_choice("tie method", ties, TIES)
    if not cohort.event.any():
        raise InputError("No patient had the event, so there is nothing to fit.")
    if cohort.yes_no and cohort.event.all():
        raise InputError("Every patient had the event, so there is nothing to fit.")
    cohort = cohort.snapshot()
    return Problem(cohort, *remembered(cohort, _arrange, ties))


def remembered(snapshot: Cohort, work: Callable[..., Result], *settings: object) -> Result:
    """Give ``work(snapshot, *settings)``, which a simulation asks for in each of many tests of one cohort.

    The result must not refer to the snapshot, or neither would ever be freed.
    """
    kept = _REMEMBERED.setdefault(snapshot, {}) if snapshot.data.size <= _SMALL else {}
    last = kept.get(work)
    if last is None or last[0] != settings:
        kept[work] = last = settings, work(snapshot, *settings)
    return last[1]


def _arrange(cohort: Cohort, ties: str) -> tuple[Any, ...]:
    order, sets = new_risk_sets(
        cohort.time, cohort.event, cohort.strata, ties == "efron", bool(cohort.yes_no)
    )
    raw = cohort.design.matrix.T.take(order, axis=1)
    gaps = np.isnan(raw).mean(axis=1)
    if (gaps == 1).any():
        raise InputError(f"{name_some(cohort.design.columns[gaps == 1])}: missing throughout.")
    centre, scale = (each.ravel() for each in mean_and_sd(raw, ddof=0))
    scale *= np.sqrt(1 - gaps)  # The spread once gaps hold the mean.
    raw -= centre[:, None]
    raw /= scale[:, None]
    return order, sets, raw, centre, scale, bool(gaps.any())


def check_fittable(problem: Problem, columns: np.ndarray | slice = slice(None)) -> float:
    """Name whatever makes an unpenalised fit of these columns impossible, or give the null likelihood."""
    x, names = problem.filled()[columns], problem.cohort.design.columns[columns]
    events = problem.sets.support
    if len(x) > min(max(events - 1, 1), MAX_UNPENALISED):
        counted = "events" if events == len(problem.sets.rows) else "patients without the event"
        raise InputError(
            f"{len(x):,} columns are too many to fit without a penalty: there must be fewer than the "
            f"{events:,} {counted}, and at most {MAX_UNPENALISED:,}. Use fewer variables, or select "
            "among them with lasso_select or selection='lasso'."
        )
    solver = new_solver(problem.sets, len(x))
    null_value = evaluate(x, np.zeros(len(x)), problem.sets, solver)
    information = solver.information.copy()
    if not factorise(solver.information, len(x), FLAT * events):
        return null_value
    frozen = np.diag(solver.information) == 0
    constant = np.diag(information) <= FLAT * events
    if constant.any():
        within = "the patients at risk" + ("" if problem.cohort.strata is None else " in each stratum")
        raise InputError(f"The design is singular: {name_some(names[constant])} is constant among {within}.")
    first = int(frozen.argmax())
    weights = np.linalg.solve(information[:first, :first], information[:first, first])
    raise InputError(
        f"The design is singular: {names[first]!r} duplicates or is a combination of "
        f"{name_some(names[:first][np.abs(weights) > 1e-5])}. Leave one of them out."
    )


def read_folds(labels: ArrayLike, n: int) -> np.ndarray:
    """Turn one fold label for each patient into codes from zero."""
    if np.shape(labels) != (n,):
        raise InputError(f"folds must be a number, or a fold label for each of the {n:,} patients.")
    names, codes = np.unique(np.asarray(labels), return_inverse=True)
    if len(names) < 2:
        raise InputError("Cross-validation needs at least two folds.")
    return codes


def new_folds(assignment: np.ndarray, columns: int) -> Folds:
    """Make the arrays for one partition, given in the kernels' order."""
    count, n = int(assignment.max()) + 1, len(assignment)
    by_fold = np.zeros((count, columns)), np.zeros((count, 3))
    return Folds(assignment, *by_fold, np.zeros(n), np.zeros(count, bool))
