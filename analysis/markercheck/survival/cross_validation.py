"""Repeated cross-validation of the c-index, with any selection redone in each fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._kernels.models import Folds, Model, build, optimism, validate
from .._kernels.pairs import c_index
from .._kernels.path import Path, new_path
from ..cohort import Cohort, Variables
from ..display import Shown
from ..errors import InputError, check_choice, check_count
from ..model import linear_predictor
from ..outcome import Outcome
from ..parallel import Seed, as_seed, run_tasks
from ..terms import Terms
from .concordance import concordance_in
from .lasso import PENALTY_STREAM, penalised_columns, penalty_folds
from .problem import check_fittable, new_folds, prepare, read_folds

MAX_REPEATS = 10_000
_NARROW = 300  # Past this many columns, it pays to encode only those that a fold kept.


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Shown):
    """A model's c-index before and after allowing for overfitting, as in R's ``rms::validate``.

    Attributes
    ----------
    apparent : float
        The c-index of the model of all patients, in those patients.
    optimism : float
        Mean training c-index minus mean held-out c-index, each computed within its fold.
    by_fold : DataFrame
        ``repeat``, ``fold``, ``training``, ``test`` and ``used``. A fold is not used if its design
        is singular or no two of its held-out patients can be compared.
    assignments, held_out_risk : ndarray of shape (repeats, patients)
        Each patient's fold, and their risk under the model fitted without it.
    coefficients : ndarray of shape (repeats, folds, columns)
        Each fold's model, in the units of its own columns.
    """

    cohort: Cohort
    apparent: float
    optimism: float
    by_fold: pd.DataFrame
    assignments: np.ndarray
    held_out_risk: np.ndarray
    coefficients: np.ndarray
    centre: np.ndarray

    @property
    def corrected(self) -> float:
        """The apparent c-index minus the optimism."""
        return self.apparent - self.optimism

    @property
    def training(self) -> float:
        """The mean c-index in the training patients."""
        return float(self.by_fold.training[self.by_fold.used].mean())

    @property
    def test(self) -> float:
        """The mean c-index in the held-out patients."""
        return float(self.by_fold.test[self.by_fold.used].mean())

    @property
    def n_used(self) -> int:
        """The number of folds behind the means."""
        return int(self.by_fold.used.sum())

    @property
    def n_dropped(self) -> int:
        """The number of folds left out of the means."""
        return len(self.by_fold) - self.n_used

    @property
    def selection_frequency(self) -> pd.Series:
        """The share of all folds whose model holds each column."""
        return pd.Series(
            (self.coefficients != 0).mean(axis=(0, 1)), self.cohort.design.columns, name="frequency"
        )

    def fold_risk(self, repeat: int, fold: int) -> np.ndarray:
        """Give the risks of all patients under one fold's model."""
        coefficients, training = self.coefficients[repeat, fold], self.assignments[repeat] != fold
        encoder, kept = self.cohort.encoder, np.ones(len(coefficients), bool)
        if len(coefficients) > _NARROW:
            owners = encoder.layout.starts.searchsorted(np.arange(len(kept)), "right") - 1
            rows = np.unique(owners[coefficients != 0])
            names, kept = encoder.names[rows], np.isin(owners, rows)
            terms = {name: encoder.terms[name] for name in names if name in encoder.terms}
            encoder = Terms.of_rows(names, encoder.levels, encoder.values[rows], terms)
        matrix = encoder.learnt_from(training).encode().matrix
        if np.isnan(matrix.sum()):
            matrix = np.where(np.isnan(matrix), pd.DataFrame(matrix[training]).mean().to_numpy(), matrix)
        return linear_predictor(matrix, self.centre[kept], coefficients[kept])

    def test_among(self, patients: np.ndarray) -> pd.Series:
        """Give each fold's held-out c-index in the marked patients alone; NaN where the fold is not used."""
        values = self.by_fold["test"].where(self.by_fold["used"])
        if patients.all():
            return values
        for at, repeat, fold in self.by_fold[["repeat", "fold"]].itertuples():
            rows = patients & (self.assignments[repeat] == fold) & self.by_fold["used"][at]
            try:
                outcome = self.cohort.observed.take(rows)
                values[at] = concordance_in(outcome, self.held_out_risk[repeat, rows]).value
            except InputError:  # No two of them can be compared.
                values[at] = np.nan
        return values

    def _summary(self) -> str:
        return f"Cross-validation with {self.n_used:,} of {len(self.by_fold):,} folds used."

    def _table(self) -> pd.DataFrame:
        names = ("apparent", "training", "test", "optimism", "corrected")
        return pd.DataFrame({name: getattr(self, name) for name in names}, index=["c-index"])


def validation_folds(outcome: Outcome, folds: int, seed: int, repeat: int) -> np.ndarray:
    """Draw one repeat's folds, which are the same for every model of these patients."""
    check_count("folds", folds, 2, len(outcome) // 2)
    return outcome.folds(folds, seed, (2, repeat))


def cross_validate(
    cohort: Cohort,
    *,
    selection: str | None = None,
    unpenalised: Variables = (),
    refit: bool = True,
    vary_penalty_folds: bool = False,
    folds: int | ArrayLike = 10,
    repeats: int = 100,
    ties: str = "breslow",
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
) -> CrossValidation:
    """Estimate how much of a model's c-index is overfitting.

    Ranks, knots, imputation, selection and the choice of penalty see only each fold's training patients.

    Parameters
    ----------
    cohort : Cohort
    selection : {None, "lasso"}
    unpenalised : "clinical" or list of str
        Variables that the LASSO always keeps.
    refit : bool
        Fit the selected columns again without a penalty; otherwise keep the shrunken coefficients.
    vary_penalty_folds : bool
        Draw the folds that choose the penalty anew in each repeat, so that their luck averages out too.
    folds : int or array-like of shape (patients,) or (repeats, patients)
        The number of folds, or each patient's fold, which then also sets the repeats.
    repeats : int
    ties : {"breslow", "efron"}
    rng : int or Generator
        One seed gives the same folds for every model of the same patients.
    n_jobs, scheduler
        As in `shuffle_test`.
    """
    check_choice("selection", selection, (None, "lasso"))
    problem, seed = prepare(cohort, ties), as_seed(rng)
    cohort = problem.cohort
    if np.ndim(folds) == 0:
        check_count("repeats", repeats, 1, MAX_REPEATS)
        assignments = np.array([validation_folds(cohort.observed, folds, seed, r) for r in range(repeats)])  # type: ignore[arg-type]
    else:
        assignments = np.array([read_folds(labels, len(cohort)) for labels in np.atleast_2d(folds)])
        if np.ptp(assignments.max(axis=1)):
            raise InputError("Every repeat must have the same number of folds.")
    if selection:
        penalised = penalised_columns(problem, unpenalised)
        problem = problem.untangled(penalised)
    else:
        check_fittable(problem)

    relearning = cohort.encoder.depends_on_patients

    def equip(repeat: int | None = None) -> tuple[Model, Path | None]:
        path, stream = None, (3, repeat) if vary_penalty_folds and repeat is not None else PENALTY_STREAM
        if selection:
            path = new_path(problem.sets, penalised, penalty_folds(problem, seed, stream=stream))
        own_copy = relearning and repeat is not None
        return problem.new_model(path, refitting=bool(refit), own_copy=own_copy), path

    whole, path = equip()
    build(whole, path, whole.beta, False)
    apparent = c_index(whole.solver.state.risk, whole.solver.state.weight, problem.sets, whole.tally)
    # Knots differ from fold to fold, so that the whole cohort's coefficients can be a wild start.
    start = np.zeros_like(whole.beta) if cohort.encoder.knots else whole.beta

    def run_repeat(repeat: int) -> Folds:
        (model, path), assignment = equip(repeat), assignments[repeat]
        partition = new_folds(assignment[problem.order], len(start))
        model, count = model._replace(beta=start), len(partition.used)
        if relearning:
            for fold in range(count):
                problem.relearn(assignment != fold, model.raw)
                validate(model, path, partition, fold, fold + 1)
        else:
            validate(model, path, partition, 0, count)
        return partition

    numbers = range(len(assignments))
    done = list(run_tasks(run_repeat, numbers, n_jobs=n_jobs, scheduler=scheduler, progress="Repeats"))
    results = np.concatenate([partition.results for partition in done])
    used = np.zeros(len(results), bool)
    gap = optimism(results, used)
    if not used.any():
        raise InputError("No fold could be scored: there are too few events. Use fewer variables.")
    repeat, fold = np.divmod(np.arange(len(results)), len(results) // len(done))
    by_fold = {"repeat": repeat, "fold": fold, "training": results[:, 0], "test": results[:, 1], "used": used}
    return CrossValidation(
        cohort,
        apparent,
        gap,
        pd.DataFrame(by_fold),
        assignments,
        problem.unsorted(np.array([partition.held_out_risk for partition in done])),
        np.array([problem.in_units(partition.coefficients) for partition in done]),
        problem.centre,
    )
