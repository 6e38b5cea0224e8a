"""Makes a model of fitted coefficients. Of its patients it keeps their baseline risk and their outline."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from .baseline import Intercepts
from .cohort import Cohort
from .model import Model, linear_predictor
from .model_file import NO_STRATUM, Characteristic, ModelFile, Summary
from .outcome import Outcome
from .terms import Term
from .units import outline

_SCORE_STEP = 0.05
_SURE_LOG_ODDS = 1e3  # Stands for the infinite intercept of a stratum that all fared alike.


def new_model(
    cohort: Cohort, coefficients: pd.Series, ties: str, competing: pd.Series | None = None
) -> Model:
    """Fit the baseline that goes with coefficients of a cohort's columns, and those of any competing event.

    A column that is not named counts as zero, and a marker whose coefficients are all zero is left out.
    """
    every, design = pd.concat([coefficients, competing]), cohort.design
    used = pd.Index(design.columns).isin(every.index[every != 0])
    cohort = cohort.select([*cohort.clinical, *design.variables[used]])
    keys = _equation(cohort, coefficients, ties) | {
        "kind": cohort.observed.kind,
        "outcome": cohort.outcome,
        "molecular": list(cohort.molecular),
        "strata": None if cohort.strata is None else cohort.strata_name,
        "training": summarise(cohort),
    }
    if not cohort.yes_no:
        keys |= {"time_unit": cohort.time_unit, "between_times": "flat"}
    if cohort.competing is not None:
        other = 0 * coefficients if competing is None else competing
        keys["competing"] = _equation(cohort.for_competing_event(), other, ties)
    return Model(ModelFile.model_validate(keys))


def _equation(cohort: Cohort, coefficients: pd.Series, ties: str) -> dict[str, object]:
    design = cohort.design
    beta = coefficients.reindex(design.columns, fill_value=0).to_numpy(float)
    centre = np.nanmean(design.matrix, axis=0)
    baseline = _baseline_keys(cohort.observed, linear_predictor(design.matrix, centre, beta), ties)
    return {"variables": _variable_keys(cohort, beta, centre), **baseline}


def _rounded(value: float, digits: int = 10) -> float:
    return float(f"{value:.{digits}g}")


def _baseline_keys(outcome: Outcome, risk: np.ndarray, ties: str) -> dict[str, object]:
    """Fit the baseline that goes with these risks. A hazard runs from zero to its stratum's last time."""
    baseline = outcome.baseline(risk, ties)
    names = {stratum: NO_STRATUM if stratum is None else str(stratum) for stratum in outcome.by_stratum}
    if isinstance(baseline, Intercepts):
        log_odds = np.clip([baseline.log_odds[stratum] for stratum in names], -_SURE_LOG_ODDS, _SURE_LOG_ODDS)
        return {"intercept": dict(zip(names.values(), log_odds, strict=True))}
    curves = {}
    for stratum, rows in outcome.by_stratum.items():
        times = np.union1d(baseline.log_hazards[stratum].index, [0, outcome.time[rows].max()])
        hazards = np.exp(np.minimum(baseline.at(stratum, times), 700))
        curves[names[stratum]] = dict(zip(times.tolist(), map(_rounded, hazards), strict=True))
    return {"baseline_hazard": curves}


def _variable_keys(cohort: Cohort, beta: np.ndarray, centre: np.ndarray) -> dict[str, dict[str, object]]:
    """Describe how each of a cohort's variables enters, as the file does."""
    encoder, variables, ranked = cohort.encoder, {}, cohort.encoder.layout.ranked.tolist()
    for at, name in enumerate(encoder.names):
        own, term = encoder.layout.variables == name, encoder.terms.get(name, Term())
        keys: dict[str, object] = {"centre": centre[own].tolist()}
        if name in encoder.levels:
            by_level = beta[own] if term.scale == "levels" else [0, *beta[own]]
            keys["levels"] = dict(zip(map(str, encoder.levels[name]), by_level, strict=True))
        else:
            keys |= {"coefficient": beta[own].tolist(), "transform": term.scale}
        if term.knots:
            keys["knots"] = encoder.scaled_knots(at).tolist()
        if term.scale == "rank":
            score = partial(encoder.ranks.scores_of, row=ranked.index(at))
            keys["scores"] = score_grid(encoder.values[at], score)
        variables[name] = keys
    return variables


def score_grid(values: np.ndarray, score: Callable[[np.ndarray], np.ndarray]) -> dict[float, float]:
    """Tabulate a ranked variable's normal score, closely enough to interpolate in.

    The grid has a rounded percentile for each small step of the score, and each common value exactly.
    Where the score jumps, as in the tails and at large ties, it has a point on either side too.
    """
    distinct, patients = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) == 1:
        return {distinct[0]: 0}
    common = patients > max(1, patients.sum() / 500)
    kept = common | (np.diff(score(distinct) // _SCORE_STEP, prepend=-np.inf) > 0)
    kept[-1] = True
    marks, common = distinct[kept], common[kept]
    gaps = np.minimum(np.diff(marks, prepend=-np.inf), np.diff(marks, append=np.inf))
    decimals = np.ceil(np.log10(4 / gaps)).astype(int)  # Enough to keep the points in order.
    jumps = score(np.nextafter(marks, np.inf)) - score(np.nextafter(marks, -np.inf))
    grid, sides = {}, []
    for mark, own, exact, digits, jump in zip(
        marks.tolist(), score(marks), common, decimals.tolist(), jumps, strict=True
    ):
        grid[mark if exact else round(mark, digits)] = own
        if jump > 2 * _SCORE_STEP:
            sides += [round(mark + side * 10.0**-digits, digits) for side in (-1, 1)]
    grid = dict(zip(sides, score(np.array(sides)), strict=True)) | grid
    return {value: round(grid[value], 6) for value in sorted(grid)}


def summarise(cohort: Cohort) -> Summary:
    """Describe a cohort in counts and rounded quartiles."""
    follow_up = np.nan if cohort.yes_no else cohort.observed.median_follow_up()
    return Summary(
        patients=len(cohort),
        events=cohort.n_events,
        competing_events=None if cohort.competing is None else int(cohort.competing.sum()),
        median_follow_up=None if np.isnan(follow_up) else _as_printed(follow_up),
        variables={name: _characteristic(column) for name, column in cohort.data.items()},
    )


def _as_printed(value: float) -> float:
    return float(round(value)) if abs(value) >= 100 else _rounded(value, 3)


def _characteristic(column: pd.Series) -> Characteristic:
    missing = int(column.isna().sum())
    if column.dtype == "category":
        return Characteristic(missing=missing, counts=column.value_counts(sort=False).rename(str).to_dict())
    values = column.dropna().to_numpy(float)
    if not len(values):
        return Characteristic(missing=missing)
    distinct, (_, differing, spread, _) = np.unique(values), outline(values[None])[0]
    lower, median, upper = map(_as_printed, np.quantile(values, [0.25, 0.5, 0.75]))
    return Characteristic(
        missing=missing,
        quartiles=(lower, median, upper),
        mean=_rounded(values.mean()),
        sd=_rounded(values.std(ddof=1)) if len(values) > 1 else None,
        differing=differing,
        spread=None if np.isnan(spread) else _rounded(spread, 2),
        codes=tuple(distinct) if len(distinct) == 2 else None,
        range=_rounded_outwards(distinct[0], distinct[-1]) if len(distinct) > 1 else None,
        fractions=bool(np.count_nonzero(values % 1) > np.count_nonzero(values) / 2),
    )


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    step = 10 ** np.floor(np.log10((high - low) / 2))
    return _rounded(np.floor(low / step) * step), _rounded(np.ceil(high / step) * step)
