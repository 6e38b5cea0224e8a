"""Decide which patients and variables can be analysed, and account for the rest."""

import numpy as np
import pandas as pd

from ..errors import InputError, name_some
from ..exclusions import leave_out

# A panel wider than this cannot be mended by hand, so its useless markers are set aside, not refused.
WIDE_PANEL = 100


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
        raise InputError(
            f"Missing values would leave out {(~kept).sum()} of {len(kept)} patients, most through {counts}. "
            f"Do without those columns, set missing to 'impute', or raise max_excluded from {limit:g}."
        )
    return kept, exclusions


def _correlation(rows: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Correlate each row with the target; zero for a constant row, or one with a gap."""
    rows, target = rows - rows.mean(axis=1, keepdims=True), target - target.mean()
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(rows @ target / np.sqrt(np.einsum("ji,ji->j", rows, rows) * (target @ target)))


def check_variables(
    data: pd.DataFrame, molecular: list[str], times: pd.Series, events: pd.Series
) -> list[str]:
    """Refuse constant and duplicate variables and copies of the outcome; list a wide panel's instead."""
    if not events.any():
        raise InputError(
            f"No patient has an event in {events.name!r}, so there is nothing to model. Check the column."
        )
    is_numeric = np.array([dtype.kind == "f" for dtype in data.dtypes], bool)
    values = np.empty(data.shape[::-1])
    values[is_numeric] = data.loc[:, is_numeric].to_numpy().T
    for position in np.flatnonzero(~is_numeric):
        # Numbered by first appearance, so that the same groups under other labels are equal.
        codes = pd.factorize(data.iloc[:, position])[0]
        values[position] = np.where(codes < 0, np.nan, codes)
    copies = (values == times.to_numpy()).all(axis=1)
    # In a handful of patients, a variable can match the outcome by chance.
    if len(times) >= 20:
        copies |= _correlation(values, times.to_numpy()) > 0.999
    if min(events.sum(), len(events) - events.sum()) >= 10:
        copies |= np.abs(_correlation(values, events.to_numpy())) > 0.999
    if copies.any():
        raise InputError(
            f"{name_some(data.columns[copies])} is a copy of the time or the event. Leave it out."
        )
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
