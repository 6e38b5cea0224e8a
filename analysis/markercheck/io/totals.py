"""Rows that are no patient's: totals and means at the foot of a table, and notes."""

import re

import numpy as np
import pandas as pd

_HEADING = r"(?i)(grand |sub)?(totals?|sum|mean|average|median|count|sd|min|max)\b[^a-z]*(n\b.*)?"
_FOOT = 6  # rows


def totals_and_notes(table: pd.DataFrame, id: str | None, used: list[str]) -> np.ndarray:
    """Mark last rows that are headed like a total or sum up those above, and rows with no id and no data."""
    heads, found = [table.iloc[:, 0]], np.zeros(len(table), bool)
    if id:
        heads.append(table[id])
        nameless = table[id].isna()
        found[nameless] = table[nameless][used].isna().all(axis=1)
    values = table.iloc[:, :200].select_dtypes("number", exclude="timedelta").astype(float).to_numpy()
    for row in range(len(table))[-_FOOT:]:
        headed = any(_is_heading(column, row) for column in heads)
        found[row] |= headed or _sums_up(values[row], values[:row][~found[:row]])
    return found


def _is_heading(column: pd.Series, row: int) -> bool:
    return bool(re.fullmatch(_HEADING, str(column.iloc[row]))) and (column == column.iloc[row]).sum() == 1


def _sums_up(row: np.ndarray, above: np.ndarray) -> bool:
    """Tell whether a row holds the sums of those above, or their means, whatever it is headed."""
    many = (above > 0).sum(axis=0) >= 10
    totals = np.nansum(above, axis=0)
    sums = np.isclose(totals, row, rtol=1e-4)
    if (sums & many & ~(above < 0).any(axis=0)).any() and sums.sum() >= min(2, np.isfinite(row).sum()):
        return True
    # A patient may be average in all things, but not hold a fraction where the others have 0 or 1.
    means = np.isclose(totals / np.isfinite(above).sum(axis=0).clip(1), row, rtol=0.005, atol=0.005)
    binary = (np.isin(above, [0, 1]) | np.isnan(above)).all(axis=0)
    return bool((means & many & binary & (row > 0) & (row < 1)).any())
