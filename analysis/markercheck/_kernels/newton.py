"""Maximises the likelihood of one unpenalised model."""

import math
from typing import NamedTuple

import numpy as np

from .algebra import Array, combine, copy, factorise, multiply, solve
from .bundles import bundle
from .compiler import entry, kernel
from .lanes import LANES, WIDTH, by_lane, new_arrays
from .likelihood import RiskSets, State, differentiate, log_likelihood, new_state, share_ties

# How a fit ended, from best to worst.
CONVERGED, DIVERGED, SINGULAR = 0, 1, 2

# Columns are standardised, so these need no units.
FLAT = 1e-11  # Information per event below which a direction counts as unknowable.
_PRECISION = 1e-8
# The information is reused while each step leaves less than this share to gain. Columns make it dearer.
_SLOW_PER_COLUMN, _SLOWEST = 7e-4, 0.25
_MAX_STEPS = 100


@bundle
class Solver(NamedTuple):
    """Everything that a fit works in."""

    state: State
    change: State  # Its derivatives along WIDTH columns at a time.
    product: Array  # Those columns of the information matrix.
    information: Array
    start: Array  # One number: the likelihood from which a steered fit starts.
    slope: Array
    step: Array
    proposal: Array


def new_solver(sets: RiskSets, columns: int) -> Solver:
    """Make a solver for up to this many columns, with every patient in the training set."""
    state, square = new_state(sets, float), np.zeros((columns, columns))
    state.weight[:] = 1
    change, (product,) = new_state(sets, LANES), new_arrays(LANES, columns)
    return Solver(state, change, product, square, np.zeros(1), *np.zeros((3, columns)))


@kernel
def set_information(x: Array, sets: RiskSets, solver: Solver) -> None:
    """Write minus the Hessian into the corner of `solver.information`, after `log_likelihood`."""
    columns, product = by_lane(solver.change.risk), by_lane(solver.product)
    for first in range(0, len(x), WIDTH):
        rest = x[first:]  # Lanes beyond its last column hold leftovers, which nothing reads.
        for lane in range(min(WIDTH, len(rest))):
            copy(rest[lane], columns[:, lane])
        differentiate(sets, solver.state, solver.change)
        multiply(rest, solver.change.risk, solver.product)
        for i in range(first, len(x)):
            for j in range(first, min(first + WIDTH, i + 1)):
                solver.information[i, j] = solver.information[j, i] = product[i - first, j - first]


@entry
def evaluate(x: Array, beta: Array, sets: RiskSets, solver: Solver) -> float:
    """Give the log-likelihood at `beta`, and set the solver's slope and information there."""
    share_ties(sets, solver.state)
    combine(x, beta, solver.state.risk)
    value = log_likelihood(sets, solver.state, True)
    multiply(x, solver.state.residual, solver.slope)
    set_information(x, sets, solver)
    return value


@entry
def maximise(x: Array, beta: Array, sets: RiskSets, solver: Solver, steered: bool) -> tuple[float, int]:
    """Move `beta` to the maximum, leaving every patient's risk in the state; give the value and ending.

    The information matrix only steers, so an old one serves for as long as it makes good progress.
    `steered` says that the solver holds a factorised one, with nothing frozen, `start` and the residuals.
    """
    count, state, slope, step, proposal = len(x), solver.state, solver.slope, solver.step, solver.proposal
    share_ties(sets, state)
    step[:count] = 0.0
    reached = last_decrement = np.inf
    slow, frozen, ending = min(_SLOW_PER_COLUMN * count, _SLOWEST), 0, DIVERGED
    for attempt in range(_MAX_STEPS):
        value = solver.start[0]
        if attempt or not steered:
            combine(x, beta, state.risk)
            value = log_likelihood(sets, state, True)
        overshot = attempt > 0 and value < reached - 1e-9 * (1 - reached)
        if not overshot:
            multiply(x, state.residual, slope)
            decrement, stranded = solve(solver.information, count, slope, proposal) if steered else (0.0, 0.0)
            if not steered or (attempt > 1 and decrement > slow * last_decrement) or stranded > 1e-4:
                set_information(x, sets, solver)
                frozen = factorise(solver.information, count, FLAT * sets.support)
                decrement, stranded = solve(solver.information, count, slope, proposal)
            # A long step can gain overall yet land one coefficient on a plain too flat to leave.
            overshot = stranded > 1e-4
        steered = not overshot
        if overshot:
            for j in range(count):
                step[j] /= 2
                beta[j] -= step[j]
            continue
        # Momentum at the rate of convergence makes up for much of the information's age.
        longest, momentum = 0.0, decrement / last_decrement if decrement < slow * last_decrement else 0.0
        for j in range(count):
            step[j] = proposal[j] + momentum * (proposal[j] + step[j])
            beta[j] += step[j]
            longest = max(longest, abs(step[j]))
        # Steps shrink geometrically, so the last two say how far there is still to go.
        shrinkage = min(2 * math.sqrt(decrement / last_decrement), 1.0) if attempt else 1.0
        reached, last_decrement = value, decrement
        if longest * shrinkage < _PRECISION or decrement < 1e-18:
            ending = DIVERGED if frozen else CONVERGED
            break
    combine(x, beta, state.risk)
    return reached + last_decrement / 2, ending


@kernel
def refit(x: Array, beta: Array, sets: RiskSets, solver: Solver, steered: bool) -> tuple[float, int]:
    """Maximise from a neighbouring model's coefficients, and tell a singular design from a diverging fit."""
    value, ending = maximise(x, beta, sets, solver, steered)
    if ending != CONVERGED:
        solver.step[:] = 0.0
        evaluate(x, solver.step, sets, solver)
        if factorise(solver.information, len(x), FLAT * sets.support):
            # A coefficient that these patients cannot settle must not keep what other patients gave it.
            beta[:] = 0.0
            return maximise(x, beta, sets, solver, False)[0], SINGULAR
        combine(x, beta, solver.state.risk)
    return value, ending
