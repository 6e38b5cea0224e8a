"""Turn typed cells into numbers, text or missing values, without guessing."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import InputError, name_some

# In upper case. "None" and "unknown" are not here: they are real answers, as for residual disease.
_MISSING = {
    *("", "NA", "N/A", "NAN", "<NA>", "NULL", "#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!"),
    *("[NOT AVAILABLE]", "[NOT APPLICABLE]", "[NOT EVALUATED]", "[UNKNOWN]", "[DISCREPANCY]", "[PENDING]"),
    *("[COMPLETED]", "[NULL]", "[NOT REPORTED]", "'--"),
}
# Missing only among numbers, since "-" can also be a negative stain.
DASHES = {"-", "--", "–", "—", ".", "?"}
_GAPS = _MISSING | DASHES

# For each decimal mark, what may group the thousands: the other mark, an apostrophe or any kind of space.
_GROUPING = {".": ",'’ \u00a0\u202f", ",": ".'’ \u00a0\u202f"}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?((\d+|[1-9]\d?\d?([{grouping}]\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?", re.ASCII
    )
    for mark, grouping in _GROUPING.items()
}


Cells: TypeAlias = list[str] | pa.Array


def interpret(
    columns: Iterable[Cells], keep_text: Iterable[bool], *, trust_points: bool = False
) -> list[np.ndarray]:
    """Return each column as numbers if all its cells are numbers, and otherwise as trimmed text.

    A column such as ``1,234`` reads two ways. It follows the decimal mark that the other columns show; if
    they show none, it stays text. So does ``1.234``, unless `trust_points` says that it is what it seems.
    """
    readings = [
        _readings(cells, is_text, trust_points) for cells, is_text in zip(columns, keep_text, strict=True)
    ]
    shown = {way for ways in readings if len(ways) == 1 for way in ways if way in _NUMBER}
    settled = shown.pop() if len(shown) == 1 else "text"
    return [ways[settled] if len(ways) > 1 else ways.popitem()[1] for ways in readings]


def _readings(cells: Cells, is_text: bool, trust_points: bool) -> dict[str, np.ndarray]:
    """Read a column in each way that fits: by a decimal mark, by "either" mark alike, or as "text"."""
    if isinstance(cells, pa.Array):
        with suppress(pa.ArrowInvalid):  # Most of a large file is plain decimals, which Arrow reads fast.
            if trust_points and not is_text and _has_fractions(values := cells.cast("float64").to_numpy()):
                return {".": values}
        cells = cells.to_numpy(zero_copy_only=False).tolist()
    if is_text:
        return {"text": _trimmed(cells)}
    filled = ["nan" if cell.upper() in _GAPS else cell for cell in map(str.strip, cells)]
    if trust_points and "_" not in "".join(filled):  # Python would take 1_2 for twelve
        with suppress(ValueError, OverflowError):
            return {"either": np.array(filled, int)}
        with suppress(ValueError):
            values = np.array(filled, float)
            return {"." if _has_fractions(values) else "either": values}
    ways, distinct = {}, set(filled) - {"nan"}
    for mark, pattern in _NUMBER.items():
        if all(map(pattern.fullmatch, distinct)):
            plain = str.maketrans(f"{mark}−", ".-", _GROUPING[mark])
            ways[mark] = np.array("\n".join(filled).translate(plain).split(), float)
    if len(ways) == 2 and np.array_equal(ways["."], ways[","], equal_nan=True):
        return {"either": ways["."]}
    return ways if len(ways) == 1 else ways | {"text": _trimmed(cells)}


def _has_fractions(values: np.ndarray) -> bool:
    return bool((np.abs(np.modf(values)[0]) > 0).any())


def _trimmed(cells: list[str]) -> np.ndarray:
    return np.array([np.nan if cell.upper() in _MISSING else cell for cell in map(str.strip, cells)], object)


def cells_of(column: pd.Series) -> list[str]:
    """Write a column as a person would type it, with blanks for its gaps."""
    return ["" if gap else as_text(value) for value, gap in zip(column, column.isna(), strict=True)]


def as_text(value: object) -> str:
    """Write a cell as a person would type it, so that 7.0 is ``7``."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def is_missing(value: object) -> bool:
    """Tell whether a value is one of the words for a gap."""
    return str(value).strip().upper() in _MISSING


def is_number(cell: str) -> bool:
    """Tell whether text is a number under some choice of marks."""
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def name_rows(index: pd.Index) -> str:
    """Point at some rows by their ids."""
    return f"{index.name or 'row'} {name_some(index)}"


def numbers(column: pd.Series, remedy: str = "") -> pd.Series:
    """Return a column of `read_table` as finite floats or NaN, or name the cells that are neither."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.astype(float)
        if not (infinite := np.isinf(values.to_numpy())).any():
            return values
        wrong = column[infinite]
    else:
        (parsed,) = interpret([cells_of(column)], [False])
        if parsed.dtype == float:
            return pd.Series(parsed, column.index, name=column.name)
        cells = column.dropna().astype(object).map(as_text)
        wrong = cells[~cells.map(is_number) & ~cells.isin(DASHES)]
        if wrong.empty:
            marked = cells[cells.str.contains(",")]
            marked = marked if len(marked) else cells[cells.str.contains(r"\d\.")]
            raise InputError(
                f"Column {column.name!r} holds {name_some(marked, 3)} ({name_rows(marked.index[:3])}), and "
                "the table does not settle which mark is the decimal one. Write numbers with a decimal point "
                "and no thousands separator."
            )
    raise InputError(
        f"Column {column.name!r} should hold numbers but has {name_some(wrong)} "
        f"({name_rows(wrong.index)}). Write a plain number or leave the cell blank.{remedy}"
    )
