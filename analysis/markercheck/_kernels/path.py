"""Walks the LASSO path and chooses its penalty. Lane 0 trains on everyone, each other lane on a fold."""

import math

import numpy as np

from .algebra import Array, copy, dot, factorise, multiply, solve
from .compiler import entry, kernel
from .descent import Path, admit, descend, lead_information, refresh
from .lanes import LANES, WIDTH, by_lane, new_arrays
from .likelihood import RiskSets, log_likelihood, new_state, share_ties
from .newton import FLAT, Solver, refit

RATIO = 0.86  # Each penalty over the one before.
STEPS = 77  # Enough to go down by a factor of 100,000.

# Tolerances on the squared distance still to go, in units of log-likelihood.
SCORING, EXACT = 2e-4, 1e-14
# The search is past its optimum once it is this many steps beyond the best and this far below it,
# or twice as far at once.
PATIENCE, MARGIN = 3, 6.0


def new_path(sets: RiskSets, penalised: Array, fold: Array) -> Path:
    """Make the arrays for a search. No model has more columns than patients, which bounds the working set."""
    n, columns, state = len(fold), len(penalised), new_state(sets, LANES)
    room = min(columns, min(max(4 * n, 1000), 4000) + int((~penalised).sum()))
    by_column = penalised, np.zeros(columns), np.zeros(columns, bool)
    working = np.zeros(room, np.uint32), np.zeros((room, n)), np.zeros(room)
    lanes = new_arrays(LANES, n, columns, *[room] * 5, 1, 1)
    by_lane(lanes[0])[:] = fold[:, None] + 1 != np.arange(WIDTH)
    everyone = new_state(sets, LANES)._replace(risk=state.risk)
    return Path(*by_column, *working, np.zeros((STEPS, 4)), state, everyone, *lanes)


@kernel
def restart(x: Array, beta: Array, path: Path) -> int:
    """Make one model's columns the working set, and put it in `lead` and every lane; give the set's size."""
    size = 0
    for j in range(len(x)):
        path.admitted[j] = False
        if beta[j] != 0:
            size = admit(x, j, beta[j], path, size)
    return size


@entry
def resume(x: Array, sets: RiskSets, path: Path, size: int, with_folds: bool) -> None:
    """Bring the weights and scores up to date after folds or coefficients were set by hand."""
    for i, weight in enumerate(path.everyone.weight):
        path.state.weight[i] = weight * path.training[i] if with_folds else weight
    share_ties(sets, path.state)
    path.stiffness[0] = 1.0
    refresh(x, sets, path, size, True)


@kernel
def _start(x: Array, sets: RiskSets, solver: Solver, path: Path, known: bool) -> int:
    """Scale the penalties, start each lane from its fit of the unpenalised columns, and count those."""
    weight, weighted, n = solver.state.weight, solver.state.risk, x.shape[1]
    patients, size = dot(weight, weight, n), 0
    for j in range(len(x)):
        for i in range(n):
            weighted[i] = x[j, i] * weight[i] / patients
        # The floor keeps out a column that is constant in these patients, whose slope is rounding error.
        variance = max(dot(x[j], weighted, n) - (dot(x[j], weight, n) / patients) ** 2, 1e-8)
        path.admitted[j], path.scale[j] = False, math.sqrt(variance) * path.penalised[j]
        if not path.penalised[j]:
            size = admit(x, j, 0.0, path, size)
    copy(weight, path.everyone.weight)
    share_ties(sets, path.everyone)
    # Newton's method settles a coefficient that diverges in one fold; along the path it would keep drifting.
    fitted = by_lane(path.unpenalised)
    for turn in range(WIDTH + 1 if size and not known else 0):
        lane = turn % WIDTH  # Lane 0 gives the others a start, and ends by putting the weights back.
        for i in range(n):
            weight[i] = by_lane(path.everyone.weight)[i, 0] * by_lane(path.training)[i, lane]
        refit(path.x[:size], path.lead[:size], sets, solver, False)
        for j in range(size):
            fitted[j, lane] = path.lead[j]
            path.lead[j] = fitted[j, 0]
    share_ties(sets, solver.state)
    copy(path.unpenalised[:size], path.beta)
    return size


@entry
def record(sets: RiskSets, path: Path, size: int, row: Array) -> None:
    """Add the lanes' folds to a row of the profile, and describe lane 0's model there."""
    row[2], row[3] = 0.0, by_lane(path.value)[0, 0]
    for j in range(size):
        row[2] += by_lane(path.beta)[j, 0] != 0 and path.penalised[path.members[j]]
    path.value[0] = log_likelihood(sets, path.everyone, False) - path.value[0]
    for lane in range(1, WIDTH):
        row[1] += by_lane(path.value)[0, lane]


@entry
def is_past_best(x: Array, sets: RiskSets, solver: Solver, path: Path, best: int, last: int) -> bool:
    """Say whether the profile, filled down to step `last`, has clearly left its best step behind.

    Two markers can matter only as a contrast, so that the profile dips and rises again further down. Given
    events enough, the unpenalised fit foretells that: its likelihood, less one for each column as in AIC.
    """
    profile, candidates = path.profile, dot(path.penalised, path.penalised, len(x))
    fall, waited = profile[best, 1] - profile[last, 1], last >= best + PATIENCE
    if waited and profile[last, 2] == candidates and profile[last, 1] < profile[last - 1, 1]:
        return True  # With no column left to enter, a profile that is falling keeps falling.
    past = fall > (MARGIN if waited else 2 * MARGIN)
    if not past or 3 * len(x) > sets.support or len(x) > len(path.lead):
        return past
    lead_information(x, sets, solver, path)
    multiply(x, solver.state.residual, solver.slope)
    factorise(solver.information, len(x), FLAT * sets.support)
    hope = profile[last, 3] + solve(solver.information, len(x), solver.slope, solver.step)[0] / 2 - candidates
    return hope - profile[0, 3] < profile[best, 1] - profile[0, 1] - MARGIN / 3


@entry
def search(
    x: Array, steps: int, shown: bool, known: bool, sets: RiskSets, solver: Solver, path: Path, beta: Array
) -> tuple[int, int, int, bool]:
    """Fill the profile to clearly past its best step, in `steps` at most; leave the best model in `beta`.

    Unless the profile will be `shown`, steps far below the best are scored more roughly.
    `known` says that the unpenalised columns and the weights are those of the last search.
    Gives the best step, the steps taken, the working set's size and whether every solve succeeded.
    """
    size = _start(x, sets, solver, path, known)
    resume(x, sets, path, size, True)
    beta[:] = 0.0
    profile, penalty, best = path.profile, 0.0, 0
    for j in range(len(x)):  # Find the least penalty that keeps every penalised column out of every lane.
        for lane in range(WIDTH * path.penalised[j]):
            penalty = max(penalty, abs(by_lane(path.scores)[j, lane]) / path.scale[j] * (1 + 1e-9))
    for step in range(steps):
        profile[step, 0], profile[step, 1] = penalty, 0.0
        record(sets, path, size, profile[step])
        if step == 0 or profile[step, 1] > profile[best, 1] + 1e-9:
            best = step
            for j in range(size):
                beta[path.members[j]] = by_lane(path.beta)[j, 0]
        penalty *= RATIO
        if step + 1 == steps or penalty == 0 or is_past_best(x, sets, solver, path, best, step):
            break
        fall = 1.0 if shown else max(profile[best, 1] - profile[step, 1], 1.0)
        size, settled = descend(x, penalty, SCORING * fall**2, sets, solver, path, size)
        if not settled:
            return best, step + 1, size, False
    return best, step + 1, size, True


@entry
def refine(x: Array, penalty: float, sets: RiskSets, solver: Solver, path: Path, beta: Array) -> bool:
    """After a search, move `beta` to the exact solution at this penalty; say whether that succeeded."""
    size, lanes, information = restart(x, beta, path), by_lane(path.beta), solver.information
    resume(x, sets, path, size, False)
    size, settled = descend(x, penalty, EXACT, sets, solver, path, size)
    # Twins can share a coefficient in any way, so bar each selected column that merely repeats others.
    for j in range(size):
        information[j, j] *= lanes[j, 0] != 0
    factorise(information, size, FLAT * sets.support)
    barred = False
    for j in range(size):
        if information[j, j] == 0 and lanes[j, 0] != 0 and path.penalised[path.members[j]]:
            path.scale[path.members[j]], barred = 1e100, True
    if barred:
        size, settled = descend(x, penalty, EXACT, sets, solver, path, size)
    for j in range(size):
        beta[path.members[j]] = lanes[j, 0]
    return settled
