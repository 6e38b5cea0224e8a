"""The three ways to shuffle."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..cohort import Cohort, Variables
from ..errors import InputError, check_choice, check_count
from ..parallel import single_threaded
from ..survival.problem import Problem, Seed, as_seed, prepare
from .kernels import Deck, deal, permute

SCHEMES = ("rows", "columns", "residuals")
DEFAULT_SCHEME = "rows"
FEWEST_MOVERS = 10
_FILLINGS = 40


def new_deck(problem: Problem, shuffle: Variables, scheme: str, seed: int) -> Deck:
    """Work out once what every shuffle of these variables moves."""
    check_choice("scheme", scheme, SCHEMES)
    moves = problem.cohort.column_mask(shuffle)
    if not moves.any():
        raise InputError(f"There is nothing to shuffle: {shuffle!r} holds no variable of this cohort.")
    columns = np.flatnonzero(moves)
    # Where an unshuffled value is missing, a marker that merely tracks it would seem to add to it.
    movers = np.flatnonzero(~np.isnan(problem.raw[~moves]).any(axis=0))
    if len(movers) < min(len(problem.order), FEWEST_MOVERS):
        raise InputError(
            f"Only {len(movers)} patients have every unshuffled variable, and only they can be shuffled. "
            "Do without the variables that are mostly missing."
        )
    starts = np.unique(np.searchsorted(movers, problem.sets.starts))
    # The levels of one categorical variable always move together.
    owners = problem.cohort.design.variables[columns]
    groups = np.concatenate([[0], np.cumsum(owners[1:] != owners[:-1])]) * (scheme == "columns")
    moving, staying, inflation = problem.raw[columns], np.zeros((0, 0)), 1.0
    if scheme == "residuals" and not moves.all():
        staying = moving.copy()
        staying[:, movers], inflation = _explained(moving[:, movers], problem.raw[~moves][:, movers], starts)
        moving = (moving - staying) * inflation
    return Deck(seed, movers, starts, columns, groups, moving, staying, inflation)


def _explained(values: np.ndarray, fixed: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, float]:
    """Regress each row of `values`, where it is known, on the unshuffled columns and the strata.

    Gives the fitted values, and the factor that restores to the residuals the spread that fitting took.
    """
    sizes, gaps = np.diff(starts), np.isnan(values)

    def stratum_means(x: np.ndarray) -> np.ndarray:
        return np.repeat(np.add.reduceat(x, starts[:-1], axis=1) / sizes, sizes, axis=1)

    fitted, free = np.zeros_like(values), values.shape[1] - len(sizes)
    with single_threaded():
        _, strengths, basis = np.linalg.svd(fixed - stratum_means(fixed), full_matrices=False)
        basis = basis[strengths > 1e-9 * strengths[0]]
        # Filling gaps with the last fit converges on the regression of the known values alone.
        for _ in range(_FILLINGS if gaps.any() else 1):
            filled = np.where(gaps, fitted, values)
            fitted = stratum_means(filled) + filled @ basis.T @ basis
    if len(basis) > free / 2:
        raise InputError(
            f"{len(basis):,} unshuffled columns are too many for {values.shape[1]:,} patients, so the "
            "markers' residuals cannot be estimated. Use fewer clinical variables, or fewer strata."
        )
    return fitted, float(np.sqrt(free / (free - len(basis))))


def keep_columns(deck: Deck, kept: np.ndarray) -> Deck:
    """Narrow a deck to a design that holds only the marked columns."""
    stays = kept[deck.columns]
    return deck._replace(
        columns=(np.cumsum(kept) - 1)[deck.columns[stays]],
        groups=deck.groups[stays],
        moving=deck.moving[stays],
        staying=deck.staying[stays] if len(deck.staying) else deck.staying,
    )


def draw_cohort(problem: Problem, deck: Deck, index: int) -> Cohort:
    """Give one shuffle as a cohort, in the original units and order."""
    cohort, design = problem.cohort, problem.cohort.design
    source = np.zeros(len(cohort), np.int64)
    if len(deck.staying):
        # A level's indicator is no longer 0 or 1, so shuffled variables become their design columns.
        x = problem.raw.copy()
        deal(deck, index, source, x)
        scale = np.nan_to_num(problem.scale, posinf=0)[deck.columns]
        values = problem.unsorted(x[deck.columns]).T * scale + problem.centre[deck.columns]
        changed = pd.DataFrame(values, cohort.data.index, design.columns[deck.columns])
        owners = dict(zip(changed.columns, design.variables[deck.columns], strict=True))
        data = pd.concat([cohort.data.drop(columns=set(owners.values())), changed], axis=1)
        position = {name: k for k, name in enumerate(cohort.data)}
        data = data[sorted(data, key=lambda name: position[owners.get(name, name)])]
        terms = {name: term for name, term in cohort.terms.items() if name not in owners.values()}
        return replace(cohort, terms=terms).with_data(
            data, {*cohort.clinical, *design.columns[cohort.column_mask("clinical")]}
        )
    pieces = []
    for group in np.unique(deck.groups):
        permute(deck, index, group, source)
        names = pd.unique(design.variables[deck.columns[deck.groups == group]])
        pieces.append(
            cohort.data[names].iloc[problem.unsorted(problem.order[source])].set_axis(cohort.data.index)
        )
    fixed = cohort.data.drop(columns=set(design.variables[deck.columns]))
    return replace(cohort, data=pd.concat([fixed, *pieces], axis=1)[cohort.data.columns])


def shuffled(
    cohort: Cohort,
    shuffle: Variables = "molecular",
    scheme: str = DEFAULT_SCHEME,
    rng: Seed = 0,
    index: int = 0,
) -> Cohort:
    """Give exactly the shuffle that `shuffle_test` draws at this index, as a cohort to look at or analyse."""
    check_count("index", index, 0, 2**62)
    problem = prepare(cohort, "breslow")
    return draw_cohort(problem, new_deck(problem, shuffle, scheme, as_seed(rng)), index)
