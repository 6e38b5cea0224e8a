"""Catch the outcome among the predictors from the data, whatever it is called.

A true marker changes the rate of events. It does not keep step with the follow-up of censored patients, equal
the follow-up in another unit, or rule an ending out. Another endpoint's time or status does.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import chdtrc, pdtr

from ..errors import InputError
from ..terms import as_rows
from ..times import DAYS_IN
from .status import CENSORED, COMPETING, EVENT

_UNIT_RATIOS = sorted({a / b for a in DAYS_IN.values() for b in DAYS_IN.values()} | {30, 1 / 30})


def check_no_outcome(
    data: pd.DataFrame, times: pd.Series, ends: pd.Series, table: pd.DataFrame, *, yes_no: bool
) -> None:
    """Refuse variables that give the outcome away. Other endpoints' times are looked for in `table` too."""
    levels, values = as_rows(data)
    numeric, time, end = ~data.columns.isin(levels), times.to_numpy(), ends.to_numpy()
    findings = [_of_status(values, numeric, end)]
    if not yes_no:
        findings = [
            _of_differences(data, values, numeric, time),
            _of_endings(values, time, end, table),
            _of_time(values, numeric, time, end),
            *findings,
        ]
    if faults := dict(chain(*findings)):
        said = "; ".join(f"{data.columns[at]!r} {fault}" for at, fault in sorted(faults.items())[:5])
        raise InputError(
            f"{said}. That is the outcome in disguise, and would pass for a marker. Leave it out or, if it "
            "was truly known at the start, list it under trusted."
        )


def _correlation(rows: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Correlate each row with the target. A gap counts as the row's mean, and a constant row gives zero."""
    with np.errstate(invalid="ignore", divide="ignore"):
        gaps = np.isnan(rows)
        rows = rows - (rows.sum(axis=1, where=~gaps) / (~gaps).sum(axis=1))[:, None]
        rows[gaps] = 0
        target = target - target.sum() / np.float64(len(target))
        return np.nan_to_num(rows @ target / np.sqrt(np.einsum("ji,ji->j", rows, rows) * (target @ target)))


def _rank_correlation(rows: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Give each row's Spearman correlation with the target, or zero if chance could explain it."""
    gaps = np.isnan(rows)
    count = (~gaps).sum(axis=1)
    ranks = [pd.DataFrame(np.where(gaps, np.nan, side)).rank(axis=1).to_numpy() for side in (rows, target)]
    own, other = (np.nan_to_num(side - (count[:, None] + 1) / 2) for side in ranks)
    found = (own * other).sum(axis=1) / np.sqrt((own**2).sum(axis=1) * (other**2).sum(axis=1)).clip(1e-9)
    return np.where(np.arctanh(np.abs(found).clip(max=0.9999)) * np.sqrt((count - 3).clip(0)) > 5, found, 0)


def _of_status(values: np.ndarray, numeric: np.ndarray, end: np.ndarray) -> Iterator[tuple[int, str]]:
    """Find variables of which one cut, or some levels, tell nearly everyone's status."""
    for who in {mask.tobytes(): mask for mask in (end == EVENT, end == COMPETING, end != CENSORED)}.values():
        if min(who.sum(), (~who).sum()) < 10:  # In a handful of patients, anything can match by chance.
            continue
        for at in np.flatnonzero(~numeric | (np.abs(_correlation(values, who * 1.0)) > 0.3)).tolist():
            counts = pd.Series(who).groupby(values[at]).agg(["sum", "size"]).to_numpy()
            yes, no = counts[:, 0], counts[:, 1] - counts[:, 0]
            if numeric[at]:
                lead = np.cumsum(yes - no)
                wrong = min(no.sum() + lead.min(initial=0), yes.sum() - lead.max(initial=0))
            else:
                wrong = np.minimum(yes, no).sum() + max(len(counts) - 2, 0) / 10
            fewer = min(yes.sum(), no.sum())
            if fewer >= 10 and wrong <= 0.1 * fewer - 1:
                yield at, "is a copy of the time or the event, or nearly"


def _of_time(
    values: np.ndarray, numeric: np.ndarray, time: np.ndarray, end: np.ndarray
) -> Iterator[tuple[int, str]]:
    """Find variables that are the follow-up, or another endpoint's."""
    censored, ranks = end == CENSORED, pd.Series(time).rank().to_numpy()
    overall, among_censored = _correlation(values, ranks), _correlation(values[:, censored], ranks[censored])
    chance = 3 / np.sqrt(max(censored.sum(), 1))
    worth_a_look = (np.abs(overall) > 0.25) | (among_censored > max(0.4, chance))
    suspects = np.flatnonzero(numeric & (worth_a_look | (values == time).all(axis=1)))
    rows, groups = values[suspects], (np.ones(len(time), bool), censored, ~censored)
    correlations = (_rank_correlation(rows[:, who], time[who]) for who in groups)
    for at, row, in_all, tracking, in_events in zip(suspects.tolist(), rows, *correlations, strict=True):
        if (row == time).all() or abs(in_all) > 0.99:
            yield at, "is a copy of the time or the event"
        elif (gap := _gap_to(row, time)) is not None:
            yield at, f"equals the follow-up, in some unit, for {(gap == 0).sum()} of {len(time)} patients"
        # The year of diagnosis falls with the follow-up of the censored, but much less with the others'.
        elif (tracking > 0.7 and in_events > 0.5) or max(tracking, in_events) < -0.8:
            yield at, f"tracks the follow-up even of censored patients (rank correlation {tracking:.2f})"


def _of_differences(
    data: pd.DataFrame, values: np.ndarray, numeric: np.ndarray, time: np.ndarray
) -> Iterator[tuple[int, str]]:
    """Find an age or a year at the end of follow-up, which gives it away beside the one at its start."""
    first = np.flatnonzero(numeric)[:30]
    rows, time = values[first, :1000], time[:1000]
    alone = np.abs(_correlation(rows, time)) > 0.9
    for start in np.flatnonzero(~alone) if len(time) >= 15 else ():
        for at in first[(_correlation(rows - rows[start], time) > 0.95) & ~alone]:
            yield at, f"less {data.columns[first[start]]!r} is the follow-up"


def _step(values: np.ndarray) -> float:
    """Give the precision to which numbers were written."""
    return next((10.0**-d for d in range(4) if np.allclose(values, values.round(d), 0, 1e-9, True)), 0.0)


def _gap_to(row: np.ndarray, time: np.ndarray) -> np.ndarray | None:
    """Tell who is earlier (-1), level (0) or later (1), if many are level with the follow-up in some unit."""
    known = ~np.isnan(row)
    row = np.where(known, row, np.nan)  # R's NA is a NaN that warns in arithmetic.
    if min(len(np.unique(row[known])), len(np.unique(time))) < 8:
        return None
    steps, best, found = (_step(row), _step(time)), max(10, 0.15 * known.sum()), None
    # Chance is judged on patients a little further along in time, so that a mere trend does not count.
    order = np.argsort(time, kind="stable")
    shifted = np.empty((2, len(time)))
    shifted[:, order] = [np.roll(time[order], way * (len(time) // 10 + 1)) for way in (1, -1)]
    for ratio in _UNIT_RATIOS:
        slack = 0.002 * time + (0 if ratio == 1 and steps[0] == steps[1] else max(steps[0] * ratio, steps[1]))
        level, by_chance = (np.abs(row * ratio - against) <= slack for against in (time, shifted))
        if (
            level.sum() > 2 * by_chance.sum(axis=1).max()
            and (excess := level.sum() - by_chance.sum() / 2) >= best
        ):
            best, found = excess, np.where(level, 0, np.sign(row * ratio - time))
    return found


def _of_endings(
    values: np.ndarray, time: np.ndarray, end: np.ndarray, table: pd.DataFrame
) -> Iterator[tuple[int, str]]:
    """Find variables of two values that are another endpoint's status."""
    low, high = np.fmin.reduce(values, axis=1, keepdims=True), np.fmax.reduce(values, axis=1, keepdims=True)
    binary = np.flatnonzero(~((values > low) & (values < high)).any(axis=1) & (low < high)[:, 0])
    if not len(binary):
        return
    # Which patients have the low value and the high one: sides x variables x patients.
    sides = np.stack([values[binary] == low[binary], values[binary] == high[binary]])
    for found, fault in chain(_by_rates(sides, time, end), _by_other_times(sides, time, end, table)):
        yield from ((at, fault) for at in binary[found])


def _by_rates(sides: np.ndarray, time: np.ndarray, end: np.ndarray) -> Iterator[tuple[np.ndarray, str]]:
    """Mark the variables whose sides end their follow-up as no true marker's do."""
    rare = 1e-4 / sides.shape[1]
    counts = {role: _seen_and_expected(sides, time, end == role) for role in (EVENT, COMPETING, CENSORED)}
    later = time > np.where(sides, time, 0).max(axis=2, keepdims=True)  # than anyone on this side
    # The patients of a later era or batch are censored early too, but none of them can be followed for long.
    recent = (later & sides[::-1]).sum(axis=2) > 0.1 * sides[::-1].sum(axis=2)
    era = (recent & np.greater(*counts[CENSORED])).any(axis=0)
    for role, words in ((EVENT, "the event"), (COMPETING, "the competing event"), (CENSORED, "censoring")):
        seen, expected = counts[role]
        ruled_out = ((seen <= 0.03 * expected) & (pdtr(seen, expected) < rare)).any(axis=0)
        yield (
            ruled_out & ~era,
            f"has a value that all but rules out {words}, as another endpoint's status does",
        )
    # It takes time to reach an endpoint, so those who have are slow to be censored, as well as at risk.
    (ending, p_ending), (leaving, p_leaving) = _rate_ratio(*counts[EVENT]), _rate_ratio(*counts[CENSORED])
    strong = (np.abs(ending) > np.log(2.5)) & (np.sign(ending) * leaving < np.log(0.5))
    clear = (p_ending < 0.003) & (p_leaving < rare)
    yield (
        strong & clear & ~era,
        "goes with the event and with late censoring, as another endpoint's status does",
    )
    early = sides.any(axis=0) & ~later
    same = (sides == early).all(axis=2) | (sides == early & (end == EVENT)).all(axis=2)
    enough = (sides.sum(axis=2).min(axis=0) >= 10) & (counts[EVENT][0] >= 10)
    yield (same & enough).any(axis=0), "is the outcome at a fixed time"


def _by_other_times(
    sides: np.ndarray, time: np.ndarray, end: np.ndarray, table: pd.DataFrame
) -> Iterator[tuple[np.ndarray, str]]:
    """Mark the variables that tell who reached another endpoint, whose time is in the table."""
    others = table.iloc[:, :500].select_dtypes("number", exclude="timedelta").astype(float)
    for name in others.columns[_correlation(others.to_numpy().T, time) > 0.25]:
        if (gap := _gap_to(others[name].to_numpy(), time)) is None:
            continue
        # An earlier endpoint cuts follow-up short. Death, a later one, is level where it came first.
        reached = gap < 0 if (gap < 0).sum() > (gap > 0).sum() else (gap == 0) & (end != CENSORED)
        spared = (gap == 0) & (end == CENSORED)
        if min(reached.sum(), spared.sum()) < 5:
            continue
        of_reached, of_spared = (sides[:, :, who].mean(axis=2) for who in (reached, spared))
        found = ((of_reached > 0.9) & (of_spared < 0.3) & (of_reached - of_spared > 0.7)).any(axis=0)
        known = reached | spared
        found[found] = _rank_correlation(sides[0, found][:, known] * 1.0, reached[known]) != 0
        yield found, f"tells who reached the endpoint whose time is {name!r}"


def _seen_and_expected(
    groups: np.ndarray, time: np.ndarray, who: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Count the marked endings in each group, and what the log-rank test expects from its time at risk."""
    _, place, leaving = np.unique(time, return_inverse=True, return_counts=True)
    hazard = np.cumsum(np.bincount(place, who) / leaving[::-1].cumsum()[::-1])
    return groups @ (who * 1.0), groups @ hazard[place]


def _rate_ratio(seen: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give the log ratio of two groups' rates, and its p-value."""
    low, high = np.log((seen + 0.5) / (expected + 0.5))
    return high - low, chdtrc(1, (high - low) ** 2 / (1 / (expected + 0.5)).sum(axis=0))
