"""Decide which patients and variables can be analysed, and account for the rest."""

import numpy as np
import pandas as pd

from ..errors import InputError, name_some
from ..exclusions import leave_out
from ..terms import as_rows
from .variables import WIDE_PANEL


def variable_gaps(data: pd.DataFrame, molecular: list[str], missing: str) -> dict[str, pd.DataFrame]:
    """Mark, by reason, the missing values that keep a patient out."""
    blank = data.isna()
    record, markers = blank.drop(columns=molecular), blank[molecular]
    if len(molecular) > WIDE_PANEL:
        markers = markers.loc[:, ~markers.all()]  # a marker that nobody has must not cost every patient
    if missing == "drop":
        return {"Clinical value missing": record, "Molecular value missing": markers}
    if markers.shape[1] > 1:
        return {"No molecular value at all": markers.all(axis=1).to_frame("every marker")}
    return {}


def complete_cases(
    gaps: dict[str, pd.DataFrame], earlier: pd.DataFrame, limit: float
) -> tuple[np.ndarray, pd.DataFrame]:
    """Mark the patients with no gap, and add the others to the record, with the columns that lost them."""
    every = pd.concat(gaps.values(), axis=1)
    kept, exclusions = np.ones(len(every), bool), earlier
    for reason, blank in gaps.items():
        lost = blank.any(axis=1).to_numpy() & kept
        columns = name_some(blank.columns[blank[lost].any()], 3)
        stays, exclusions = leave_out(len(kept), {f"{reason}: {columns}": lost}, exclusions)
        kept &= stays
    if not kept.any() or (~kept).mean() > limit:
        worst = every.sum().nlargest(5)
        counts = ", ".join(f"{name!r} ({count})" for name, count in worst.items() if count)
        # Nothing can stand in for an outcome, which comes first among the gaps.
        of_outcome = worst.index[0] in next(iter(gaps.values()))
        advice = (
            "Check that the outcome's columns are the right ones"
            if of_outcome
            else "Do without those columns, set missing to 'impute'"
        )
        raise InputError(
            f"Missing values would leave out {(~kept).sum()} of {len(kept)} patients, most through {counts}. "
            f"{advice}, or raise max_excluded from {limit:g}."
        )
    return kept, exclusions


def useless_variables(data: pd.DataFrame, molecular: list[str]) -> list[str]:
    """Refuse constant and duplicate variables; list a wide panel's instead."""
    levels, values = as_rows(data)
    for at in np.flatnonzero(data.columns.isin(levels)):
        # Numbered by first appearance, so that the same groups under other labels are equal.
        values[at] = np.where(np.isnan(values[at]), np.nan, pd.factorize(values[at])[0])
    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    first: dict[bytes, str] = {}
    faults = {}
    for name, row, useful in zip(data.columns, values, varies, strict=True):
        if not useful:
            faults[name] = "is constant"
        elif (earlier := first.setdefault(row.tobytes(), name)) != name:
            faults[name] = f"duplicates {earlier!r}"
    tolerated = set(molecular) if len(molecular) > WIDE_PANEL else set()
    if refused := [f"{name!r} {fault}" for name, fault in faults.items() if name not in tolerated]:
        raise InputError(
            f"Among the {len(data)} patients analysed, {'; '.join(refused[:10])}. "
            "Such a column adds nothing and no model can be fitted with it: leave it out."
        )
    return list(faults)
