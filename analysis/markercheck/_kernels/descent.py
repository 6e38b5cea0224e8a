"""Solves the LASSO at one penalty, for WIDTH training sets at once."""

from typing import Any, NamedTuple

from .algebra import Array, copy, dot, multiply
from .bundles import bundle
from .compiler import entry, inlined, kernel
from .lanes import by_lane, clip, exceeds, larger, smaller
from .likelihood import RiskSets, State, log_likelihood
from .newton import Solver, set_information

_ROUNDS, _STEPS, _SWEEPS = 60, 8, 200


@bundle
class Path(NamedTuple):
    """A LASSO problem's arrays. Those marked * hold the working set: the columns let in, as they came."""

    penalised: Array  # By column.
    scale: Array  # By column: what multiplies its penalty.
    admitted: Array  # By column: whether it is in the working set.
    members: Array  # *
    x: Array  # *
    lead: Array  # * One model's coefficients.
    profile: Array  # By step: the penalty, cross-validated likelihood, columns selected and own likelihood.
    # The rest are lanes.
    state: State
    everyone: State  # Each lane's model applied to all patients.
    training: Array  # By patient: 0.0 in the lane that holds them out, and otherwise 1.0.
    scores: Array  # By column: the slope of the likelihood.
    slope: Array  # * The same.
    beta: Array  # *
    move: Array  # *
    pull: Array  # * The information matrix times the move.
    unpenalised: Array  # * The coefficients from which the path starts.
    value: Array  # One element: the likelihood.
    stiffness: Array  # One element: each lane's curvature over lane 0's information matrix, which all share.


@kernel
def admit(x: Array, column: int, beta: float, path: Path, size: int) -> int:
    """Add a column to the working set, and give the set's new size."""
    path.members[size], path.admitted[column] = column, True
    path.beta[size], path.lead[size], path.slope[size] = beta, beta, path.scores[column]
    copy(x[column], path.x[size])
    return size + 1


@kernel
def refresh(x: Array, sets: RiskSets, path: Path, size: int, with_scores: bool) -> None:
    """After a change of coefficients, set the likelihood, the working set's slopes and maybe all scores."""
    multiply(path.x[:size].T, path.beta, path.state.risk)
    path.value[0] = log_likelihood(sets, path.state, True)
    if with_scores:
        multiply(x, path.state.residual, path.scores)
        for j in range(size):
            path.slope[j] = path.scores[path.members[j]]
    else:
        multiply(path.x[:size], path.state.residual, path.slope)


@kernel
def lead_information(x: Array, sets: RiskSets, solver: Solver, path: Path) -> None:
    """Put lane 0's model in the solver, with its information in the columns of x."""
    copy(by_lane(path.state.risk)[:, 0], solver.state.risk)
    log_likelihood(sets, solver.state, True)
    set_information(x, sets, solver)


@kernel
def _step(information: Array, penalty: float, radius: float, path: Path, size: int) -> Any:
    """Move to the optimum of a quadratic model, by coordinate descent; give the move's squared length."""
    give, move, pull, total = 1 / path.stiffness[0], path.move, path.pull, 0.0
    move[:size] = pull[:size] = 0.0
    for _ in range(_SWEEPS):
        change = 0.0
        for j in range(size):
            curvature, old = information[j, j] + 1e-4, move[j]
            free = old + (path.slope[j] * give - pull[j]) * (1 / curvature)
            # The penalty draws the coefficient from there toward zero, by this much at most.
            reach = give * (penalty * path.scale[path.members[j]] / curvature)
            move[j] = clip(larger(smaller(0 - path.beta[j], free + reach), free - reach), radius)
            shift = move[j] - old
            change += shift * shift * curvature
            for k in range(size if exceeds(shift * shift, 0) else 0):  # Many coefficients stay at zero.
                pull[k] += information[j, k] * shift
        total += change
        if not exceeds(change, 1e-3 * total + 1e-20):
            break
    for j in range(size):
        path.beta[j] += move[j]
    return dot(move, pull, size)


@inlined
def _qualifies(column: int, threshold: float, path: Path) -> bool:
    score = path.scores[column]
    return not path.admitted[column] and exceeds(larger(score, 0 - score), threshold * path.scale[column])


@kernel
def _ration(threshold: float, most: int, path: Path) -> float:
    """Raise a threshold until few columns pass. Of a crowd that shares one factor, a few will serve."""
    rise = 1.02
    while rise > 1.002:
        now = then = 0
        for j in range(len(path.admitted)):
            if _qualifies(j, threshold, path):
                now, then = now + 1, then + _qualifies(j, threshold * rise, path)
        if now <= most or threshold == 0:
            break
        threshold, rise = (threshold * rise, rise) if then else (threshold, (1 + rise) / 2)
    return threshold


@entry
def descend(
    x: Array, penalty: float, tolerance: float, sets: RiskSets, solver: Solver, path: Path, size: int
) -> tuple[int, bool]:
    """Solve from the present coefficients and scores; give the working set's size, and success."""
    settled = False
    for attempt in range(_ROUNDS):
        # At first, also admit the columns that are about to qualify.
        threshold = _ration(penalty if attempt else 0.95 * penalty, 24 + size // 4, path)
        for j in range(len(x)):
            if _qualifies(j, threshold, path):
                if size == len(path.members):
                    return size, False
                size, settled = admit(x, j, 0.0, path, size), False
        if settled:
            break
        lead_information(path.x[:size], sets, solver, path)
        previous = 0.0
        for step in range(_STEPS):
            # A shrinking bound on each move damps the swings that a rare binary column can start.
            length = _step(solver.information, penalty, 1 / (2 + step + 2 * attempt), path, size)
            # Moves shrink geometrically, so the last two say how far there is still to go.
            shrinkage, previous = smaller(length / previous, 0.75), length
            settled = not exceeds(length * (2 * shrinkage) / (1 - shrinkage), tolerance)
            before = dot(path.slope, path.move, size)
            refresh(x, sets, path, size, settled or step == _STEPS - 1)
            stiffness = (before - dot(path.slope, path.move, size) + 1e-17) / (length + 1e-17)
            path.stiffness[0] = larger(smaller(stiffness, 100.0), 0.75)
            if settled:
                break
    return size, settled
