"""The likelihood behind every fit, fold and shuffle, and its derivatives.

It is Cox's partial likelihood or, for a yes/no outcome, the logistic one with each stratum's intercept at
its best. Neither has a baseline left to fit, so no other kernel needs to tell them apart.
"""

from typing import Any, NamedTuple

import numpy as np

from .algebra import Array
from .bundles import bundle
from .compiler import inlined, kernel, summing
from .lanes import clip, exceeds, exp, larger, log, new_arrays

# Only a diverging fit reaches this log hazard ratio. Holding it there keeps every sum finite.
_MAX_RISK = 200.0


@bundle
class RiskSets(NamedTuple):
    """Who is at risk at each event. Times never move in a shuffle, so this is worked out once."""

    event: Array  # By patient: 1.0 for an event. Among tied times, events come last.
    tied: Array  # By event: whether others share its time and Efron's method is used.
    support: int  # What limits a model's columns: the events, or the rarer of yes and no.
    logistic: bool
    starts: Array  # The first row of each stratum, then the number of patients.
    event_starts: Array  # The same, counted in events.
    outlived_by: Array  # By patient: for an event, how many in the stratum are known to outlive it.
    exposure: Array  # By patient: where to read the sum over the events that they were at risk of.
    rows: Array  # By event: its row.
    last: Array  # By event: the last row tied with it, where its risk set ends.
    before: Array  # By event: the row before its tied events, or one past the end if there is none.


@bundle
class State(NamedTuple):
    """One model's working arrays, or in lanes those of WIDTH models."""

    weight: Array  # 1.0 for a patient in the training set, otherwise 0.0.
    tie_share: Array  # By event: the share of its tied events that Efron's method counts as gone.
    risk: Array  # The linear predictor.
    ratio: Array  # weight * exp(risk); if logistic, weight * the variance of the outcome.
    hazard: Array  # By event: the step in the cumulative baseline hazard.
    residual: Array  # Observed minus expected events: the slope of the likelihood in each patient's risk.
    running: Array  # Totals over patients, then a zero.
    cumulative: Array  # Totals over events, a zero, then totals for tied events.


def new_state(sets: RiskSets, dtype: Any) -> State:
    """Make the arrays, of floats or `LANES`."""
    n, events = len(sets.event), len(sets.rows)
    return State(*new_arrays(dtype, n, events, n, n, events, n, n + 1, 2 * events + 1))


@kernel
def share_ties(sets: RiskSets, state: State) -> None:
    """Bring `tie_share` up to date after the weights have changed."""
    for first in range(len(sets.rows)):
        if sets.tied[first] and (first == 0 or sets.last[first] != sets.last[first - 1]):
            tie, count = range(first, first + sets.last[first] - sets.rows[first] + 1), 0.0
            for k in tie:
                state.tie_share[k] = count
                count += state.weight[sets.rows[k]]
            for k in tie:
                state.tie_share[k] /= larger(count, 1.0)


@inlined
def _at_risk(sets: RiskSets, tie_share: Array, running: Array, k: int) -> Any:
    """Read from running totals the sum over the patients at risk at event k."""
    total = running[sets.last[k]]
    return total + tie_share[k] * (running[sets.before[k]] - total) if sets.tied[k] else total


@inlined
def _sum_over_events(sets: RiskSets, tie_share: Array, values: Array, running: Array) -> None:
    """Keep running totals of the events' values; a patient's own is at ``sets.exposure``."""
    for stratum in range(len(sets.starts) - 1):
        total = gone = 0.0
        for after in range(sets.event_starts[stratum + 1], sets.event_starts[stratum], -1):
            k = np.uint32(after - 1)
            value = values[k]
            running[k] = total = total + value
            if sets.tied[k]:
                # Tied events are only partly at risk of one another, so they have totals of their own.
                gone = gone * (sets.rows[k] != sets.last[k]) + value * tie_share[k]
                running[len(sets.rows) + 1 + k] = total - gone


@inlined
def _cox(sets: RiskSets, state: State, with_residuals: bool) -> Any:
    for stratum in range(len(sets.starts) - 1):
        total = 0.0
        for i in range(sets.starts[stratum], sets.starts[stratum + 1]):
            state.running[i] = total = total + state.ratio[i]
    value, product = 0.0, 1.0
    for k, row in enumerate(sets.rows):
        counted = state.weight[row]
        at_risk = _at_risk(sets, state.tie_share, state.running, k) * counted + (1 - counted)
        state.hazard[k] = counted / at_risk
        value += counted * clip(state.risk[row], _MAX_RISK)
        # Logarithms are slow, so multiply until the product nears overflow and take one then.
        product *= at_risk
        if exceeds(product, 1e200) or exceeds(1e-200, product):
            value, product = value - log(product), 1.0
    if with_residuals:
        _sum_over_events(sets, state.tie_share, state.hazard, state.cumulative)
        for i, place in enumerate(sets.exposure):
            state.residual[i] = state.weight[i] * sets.event[i] - state.ratio[i] * state.cumulative[place]
    return value - log(product)


@inlined
def _chances(event: float, odds: Any) -> tuple[Any, Any]:
    """Give the chances of what happened to a patient and of the opposite, neither by subtraction."""
    no = 1 / (1 + odds)
    return (odds * no, no) if event else (no, odds * no)


@summing
def _errors(state: State, event: float, intercept: Any, start: int, end: int) -> tuple[Any, Any]:
    """Sum the chances of the opposite outcome in rows that share one; give that, and its log's slope."""
    total, slope, odds = 0.0, 0.0, exp(intercept)
    weight, ratio = state.weight[start:end], state.ratio[start:end]
    for i in range(len(weight)):
        right, wrong = _chances(event, odds * ratio[i])
        total += weight[i] * wrong
        slope += weight[i] * wrong * right
    total = larger(total, 1e-30)  # This ends the search in a stratum where everyone had the same outcome.
    return total, slope / total


@kernel
def _logistic(sets: RiskSets, state: State) -> Any:
    """At a stratum's best intercept, the events' chances of no add up to the others' chances of yes.

    The log of the ratio of these sums is nearly straight in it, even under separation, which suits Newton.
    """
    value, product = 0.0, 1.0
    for stratum in range(len(sets.starts) - 1):
        start, end = sets.starts[stratum], sets.starts[stratum + 1]
        first_event = end - (sets.event_starts[stratum + 1] - sets.event_starts[stratum])
        intercept, radius = 0.0, 40.0
        while radius > 1e-7:
            false, false_slope = _errors(state, 0.0, intercept, start, first_event)
            missed, missed_slope = _errors(state, 1.0, intercept, first_event, end)
            step = clip(log(missed / false) / (missed_slope + false_slope + 1e-30), radius)
            intercept += step
            radius *= 0.85 if exceeds(step * step, 1e-14) else 0.0
        odds = exp(intercept)
        for i in range(start, end):
            event, counted = sets.event[i], state.weight[i]
            right, wrong = _chances(event, odds * state.ratio[i])
            state.residual[i], state.ratio[i] = counted * wrong * (2 * event - 1), counted * wrong * right
            product *= right * counted + (1 - counted)
            if exceeds(1e-100, product):
                value, product = value + log(product), 1.0
    return value + log(product)


@kernel
def log_likelihood(sets: RiskSets, state: State, with_residuals: bool) -> Any:
    """Give the training patients' log likelihood at `state.risk`, and fill in the rest of the state."""
    for i in range(len(state.risk)):
        state.ratio[i] = state.weight[i] * exp(clip(state.risk[i], _MAX_RISK))
    return _logistic(sets, state) if sets.logistic else _cox(sets, state, with_residuals)


@kernel
def differentiate(sets: RiskSets, state: State, change: State) -> None:
    """Replace each direction in `change.risk` by how fast one model's residuals fall along it."""
    for stratum in range(len(sets.starts) - 1):
        rows, total, weight = range(sets.starts[stratum], sets.starts[stratum + 1]), 0.0, 1e-300
        for i in rows:
            change.running[i] = total = total + change.risk[i] * state.ratio[i]
            weight += state.ratio[i]
        if sets.logistic:  # The stratum's intercept undoes the weighted mean.
            for i in rows:
                change.risk[i] = (change.risk[i] - total / weight) * state.ratio[i]
    if not sets.logistic:
        for k in range(len(sets.rows)):
            change.cumulative[k] = _at_risk(sets, state.tie_share, change.running, k) * state.hazard[k] ** 2
        _sum_over_events(sets, state.tie_share, change.cumulative, change.cumulative)
        for i, place in enumerate(sets.exposure):
            fall = change.risk[i] * state.cumulative[place] - change.cumulative[place]
            change.risk[i] = fall * state.ratio[i]
