"""LASSO selection for Cox and logistic models."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._kernels import path as kernels
from .._kernels.descent import Path, descend
from .._kernels.lanes import WIDTH, by_lane
from .._kernels.models import Model
from .._kernels.path import MARGIN, PATIENCE, RATIO, STEPS, new_path, refine, search
from ..cohort import Cohort, Variables
from ..display import Shown
from ..errors import InputError, check_count
from ..parallel import Seed, as_seed
from .problem import Problem, check_fittable, prepare, read_folds

FOLDS = 10
_FOLDS_AT_ONCE = WIDTH - 1
_TOLERANCE = 1e-7  # Of each fit among more folds than that. Their errors add up, so it is tighter than usual.
PENALTY_STREAM = (1,)


@dataclass(frozen=True, eq=False, repr=False)
class LassoFit(Shown):
    """The columns that the LASSO keeps.

    Attributes
    ----------
    coefficients : Series
        Shrunken log hazard or odds ratios in the columns' own units; zero for those left out.
    penalty : float
        What multiplies the L1 norm of the standardised coefficients: ``lambda1`` in R's penalized.
    profile : DataFrame
        Each ``penalty`` tried, its ``cv_likelihood`` and ``n_selected``. Empty if a penalty was given.
    at_edge : bool
        The cross-validated likelihood had not turned down when the search ended.
    note : str
        Says so if nothing was selected or the best penalty is at the edge; otherwise empty.
    """

    source: Cohort
    coefficients: pd.Series
    penalty: float
    profile: pd.DataFrame
    at_edge: bool
    note: str

    @property
    def selected(self) -> tuple[str, ...]:
        """The design columns in the model, unpenalised ones included."""
        return tuple(self.coefficients.index[self.coefficients != 0])

    @cached_property
    def cohort(self) -> Cohort:
        """The same patients with the selected columns alone, ready for `fit_cox`."""
        return self.source.select_columns(self.selected)

    def _summary(self) -> str:
        kept = f"{len(self.selected)} of {len(self.coefficients)} columns"
        return f"LASSO with penalty {self.penalty:.4g} keeps {kept}. {self.note}".strip()

    def _table(self) -> pd.DataFrame:
        return self.coefficients[self.coefficients != 0].to_frame()


def penalised_columns(problem: Problem, unpenalised: Variables) -> np.ndarray:
    """Mark the columns that carry a penalty, having checked that the rest can be fitted without one."""
    free = problem.cohort.column_mask(unpenalised)
    if free.any():
        check_fittable(problem, free)
    return ~free


def penalty_folds(
    problem: Problem, seed: int, folds: int | ArrayLike = FOLDS, stream: tuple[int, ...] = PENALTY_STREAM
) -> np.ndarray:
    """Give the folds that choose the penalty, in the kernels' order."""
    n = len(problem.order)
    if np.ndim(folds) == 0:
        check_count("folds", folds, 2, max(n, _FOLDS_AT_ONCE))
        return problem.cohort.observed.folds(int(folds), seed, stream)[problem.order]  # type: ignore[arg-type]
    return read_folds(folds, n)[problem.order]


def lasso_select(
    cohort: Cohort,
    penalty: float | None = None,
    *,
    unpenalised: Variables = (),
    folds: int | ArrayLike = FOLDS,
    ties: str = "breslow",
    rng: Seed = 0,
) -> LassoFit:
    """Maximise the log likelihood, Cox's or the logistic, minus `penalty` times the L1 norm.

    Columns are standardised (divisor n) inside, so their units do not matter. There may be more of
    them than patients.

    Parameters
    ----------
    cohort : Cohort
    penalty : float, optional
        By default, the one with the highest cross-validated likelihood. The search starts where
        nothing is selected and goes down in steps of 14% until it is clearly past the best.
    unpenalised : "clinical" or list of str
        Variables that always stay in the model.
    folds : int or array-like of shape (patients,)
        The number of folds, up to one for each patient, or each patient's fold.
    ties : {"breslow", "efron"}
    rng : int or Generator
        Draws the folds.
    """
    if penalty is not None and not (isinstance(penalty, Real) and 0 <= float(penalty) < np.inf):
        raise InputError(f"penalty must be a number from zero up, or None, not {penalty!r}.")
    problem = prepare(cohort, ties)
    penalised = penalised_columns(problem, "all" if penalty == 0 else unpenalised)
    problem = problem.untangled(penalised)
    fold = penalty_folds(problem, as_seed(rng), folds)
    path = new_path(problem.sets, penalised, fold)
    model = problem.new_model(path)
    fitting = problem.sets, model.solver, path, model.beta
    if penalty is not None:
        best, steps, settled = 0, 0, True
        _walk_down(model, path, penalty)
    elif fold.max() >= _FOLDS_AT_ONCE:
        best, steps, settled = _search_in_turns(model, path, fold)
    else:
        best, steps, _, settled = search(model.x, STEPS, True, False, *fitting)
    tried, likelihood, count = path.profile[:steps, :3].T
    chosen = float(tried[best] if penalty is None else penalty)
    settled &= refine(model.x, chosen, *fitting)
    # A model that fits almost perfectly can mistake a column that it needs for a duplicate, and bar it.
    optimal = (abs(by_lane(path.scores)[penalised, 0]) <= 1.01 * chosen).all()
    if penalty is not None and not (settled and optimal):
        raise InputError(
            f"The fit does not settle at penalty {penalty:g}, which is too small for so many columns."
        )

    at_edge = bool(best and steps <= best + PATIENCE and np.ptp(likelihood[best:]) < MARGIN)
    if penalised.any() and not model.beta[penalised].any():
        note = "No penalised column was selected."
    elif at_edge and settled:
        note = "The best penalty is at the lower edge of the search: shrinking the model did not help it."
    else:
        note = "" if settled else "The search ended early, at a penalty too small for the fit to settle."
    return LassoFit(
        problem.cohort,
        pd.Series(problem.in_units(model.beta), cohort.design.columns, name="coefficient"),
        chosen,
        pd.DataFrame({"penalty": tried, "cv_likelihood": likelihood, "n_selected": count.astype(int)}),
        at_edge,
        note,
    )


def _walk_down(model: Model, path: Path, penalty: float) -> None:
    """Bring the model to its solution at a given penalty, by way of the larger ones and with no folds."""
    by_lane(path.training)[:] = 1
    size = search(model.x, 1, True, False, model.sets, model.solver, path, model.beta)[2]
    larger = path.profile[0, 0] * RATIO ** np.arange(1, STEPS + 1)
    for on_the_way in larger[larger > penalty]:
        size = descend(model.x, on_the_way, kernels.SCORING, model.sets, model.solver, path, size)[0]
    size = descend(model.x, float(penalty), kernels.EXACT, model.sets, model.solver, path, size)[0]
    model.beta[path.members[:size]] = by_lane(path.beta)[:size, 0]


def _search_in_turns(model: Model, path: Path, fold: np.ndarray) -> tuple[int, int, bool]:
    """Do as `search` does, for more folds than there are lanes: at each penalty they take turns in them.

    Gives the best step, the steps taken and whether every solve succeeded.
    """
    x, sets, solver, profile = model.x, model.sets, model.solver, path.profile
    training, beta = by_lane(path.training), by_lane(path.beta)
    turn_of, lane_of = fold // _FOLDS_AT_ONCE, fold % _FOLDS_AT_ONCE + 1
    lanes = [np.where(turn_of == turn, lane_of, -1)[:, None] for turn in range(turn_of.max() + 1)]
    # A search of one step fits the unpenalised columns, and finds where the path must start.
    firsts, coefficients = [], []
    for held_out_in in lanes:
        training[:] = held_out_in != np.arange(WIDTH)
        size = search(x, 1, True, False, sets, solver, path, model.beta)[2]
        firsts.append(profile[0].copy())
        coefficients.append(beta[:size].copy())
    profile[0, :2] = np.max(firsts, axis=0)[0], np.sum(firsts, axis=0)[1]

    best = 0
    for step in range(1, STEPS):
        if profile[0, 0] == 0 or kernels.is_past_best(x, sets, solver, path, best, step - 1):
            return best, step, True
        profile[step, 0] = profile[step - 1, 0] * RATIO
        for turn, earlier in enumerate(coefficients):
            training[:] = lanes[turn] != np.arange(WIDTH)
            beta[: len(earlier)], beta[len(earlier) : size] = earlier, 0
            kernels.resume(x, sets, path, size, True)
            size, settled = descend(x, profile[step, 0], _TOLERANCE, sets, solver, path, size)
            if not settled:
                return best, step, False
            kernels.record(sets, path, size, profile[step])
            coefficients[turn] = beta[:size].copy()
        if profile[step, 1] > profile[best, 1] + 1e-9:
            best, model.beta[path.members[:size]] = step, beta[:size, 0]
    return best, STEPS, True
