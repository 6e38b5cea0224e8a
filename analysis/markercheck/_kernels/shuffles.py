"""The compiled loop of the Monte Carlo test: draw a shuffle, build the model, score it."""

from typing import NamedTuple

import numpy as np

from .algebra import Array, copy
from .bundles import bundle
from .compiler import entry, inlined
from .models import Folds, Model, build, impute, optimism, validate
from .newton import CONVERGED
from .pairs import c_index
from .path import STEPS, Path, search

CONCORDANCE, LIKELIHOOD, CV_CONCORDANCE, CV_LIKELIHOOD = range(4)
ACTUAL = -1  # The index of the data as they are.

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@bundle
class Deck(NamedTuple):
    """What a shuffle moves."""

    seed: int
    movers: Array  # The rows of the patients who are exchanged.
    starts: Array  # Where each stratum begins among them; nobody leaves their stratum.
    columns: Array  # The design columns that change.
    groups: Array  # Neighbouring columns with one group number move together.
    moving: Array  # Their values, or the part that the other columns do not explain.
    staying: Array  # The part that they do explain; it has no rows unless the scheme is "residuals".
    inflation: float  # The factor by which residuals were stretched to regain the spread that fitting took.


@bundle
class Reference(NamedTuple):
    """The model of the unshuffled columns alone, which is the same in every shuffle."""

    beta: Array
    value: float
    residual: Array
    steering: Array  # The factorised information that a typical shuffle has there; it may have no rows.


@inlined
def _mix(bits: np.uint64) -> np.uint64:
    """Scramble 64 bits with the finaliser of the SplitMix64 generator."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@entry
def draw_sources(deck: Deck, index: int, group: int, out: Array) -> None:
    """Draw whose values each row gets: evenly within strata, and from the seed, index and group alone."""
    counter = _mix(_mix(_mix(np.uint64(deck.seed) + _GOLDEN) + np.uint64(index)) + np.uint64(group))
    for row in range(len(out)):
        out[row] = row
    for stratum in range(len(deck.starts) - 1):
        movers = deck.movers[deck.starts[stratum] : deck.starts[stratum + 1]]
        for i in range(len(movers)):
            counter += _GOLDEN
            pick = np.uint64(np.int64(_mix(counter) >> np.uint64(11)) * 2.0**-53 * (i + 1))
            one, other = np.uint64(movers[i]), np.uint64(movers[pick])
            out[one], out[other] = out[other], out[one]


@entry
def deal(deck: Deck, index: int, source: Array, design: Array) -> None:
    """Write one shuffle into the design. `source` is room for `draw_sources`."""
    for k in range(len(deck.columns)):
        if k == 0 or deck.groups[k] != deck.groups[k - 1]:
            draw_sources(deck, index, deck.groups[k], source)
        values, column = deck.moving[k], design[deck.columns[k]]
        for i in range(len(source)):
            column[i] = values[source[i]] + deck.staying[k, i] if len(deck.staying) else values[source[i]]


@entry
def deal_back(deck: Deck, first: int, group: int, rows: Array, source: Array, out: Array) -> None:
    """Move `rows` to meet the columns as `deal` would move those; `out` is by row, shuffle and patient."""
    for k in range(out.shape[1]):
        draw_sources(deck, first + k, group, source)
        for row in range(len(rows)):
            for i in range(len(source)):
                out[row, k, source[i]] = rows[row, i]


@entry
def run_shuffles(
    statistic: int,
    first: int,
    deck: Deck,
    reference: Reference,
    model: Model,
    path: Path | None,
    folds: Folds | None,
    values: Array,
    troubled: Array,
) -> None:
    """Fill `values` and `troubled` for the shuffles numbered from `first`."""
    sets, solver, state = model.sets, model.solver, model.solver.state
    for k in range(len(values)):
        if first + k != ACTUAL:
            deal(deck, first + k, model.tally.order, model.raw)
        if statistic == CV_LIKELIHOOD:
            if model.imputing:
                impute(model.raw, state.weight, model.x)
            if path is not None:
                known = k > 0
                for column in deck.columns:
                    known &= path.penalised[column]
                best, _, _, settled = search(model.x, STEPS, False, known, sets, solver, path, model.beta)
                values[k], troubled[k] = path.profile[best, 1] - path.profile[0, 1], not settled
        else:
            copy(reference.beta, model.beta)
            copy(reference.residual, state.residual)
            solver.start[0] = reference.value
            for j in range(len(reference.steering)):
                copy(reference.steering[j], solver.information[j])
            values[k], ending = build(model, path, model.beta, len(reference.steering) > 0)
            troubled[k] = ending != CONVERGED
            if statistic != LIKELIHOOD:
                values[k] = c_index(state.risk, state.weight, sets, model.tally)
            if folds is not None:
                validate(model, path, folds, 0, len(folds.used))
                values[k] -= optimism(folds.results, folds.used)
                for fold in range(len(folds.used)):
                    troubled[k] |= not folds.used[fold] or folds.results[fold, 2] != CONVERGED
