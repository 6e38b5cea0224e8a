"""Values such as 999 that stand for a missing one."""

from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias

import pandas as pd

from ..errors import InputError
from ..levels import level_key
from ..units import MISSING_CODES
from .cells import name_rows
from .variables import WIDE_PANEL, values_in

Codes: TypeAlias = Iterable[object] | Mapping[str, object] | None


def without_codes(
    table: pd.DataFrame, codes: Codes, names: list[str], times: Collection[str] = ()
) -> pd.DataFrame:
    """Blank the codes in the named columns. One patient's 999 days, among longer `times`, is no code."""
    if not codes:
        return table
    table, every = table.copy(), values_in(codes.values() if isinstance(codes, Mapping) else codes)
    chosen = table.loc[:, table.columns.isin(names)]
    worded = [name for name, kind in chosen.dtypes.items() if kind.kind in "OU"]
    numeric = chosen.select_dtypes("number", exclude="timedelta").astype(float)
    for name in [*worded, *numeric.columns[numeric.isin(pd.to_numeric(every, errors="coerce")).any()]]:
        wanted = values_in(codes.get(name) if isinstance(codes, Mapping) else codes)
        column, as_numbers = table[name], pd.to_numeric(wanted, errors="coerce")
        if column.dtype.kind in "fiu":
            coded = column.isin(as_numbers) & column.notna()
            if name in times and not isinstance(codes, Mapping) and coded.any():
                counts = column.value_counts()
                piled_up = column.map(counts) > counts.drop(as_numbers, errors="ignore").max() + 2
                coded &= piled_up | ~column.between(column[~coded].min(), column[~coded].max())
        else:
            coded = column.astype(object).map(level_key).isin([level_key(code) for code in wanted])
        table[name] = column.mask(coded)
    return table


def check_none_left(table: pd.DataFrame) -> None:
    """Refuse a usual code that lies further from a column's other values than those spread."""
    numeric = table.select_dtypes("number", exclude="timedelta").astype(float)
    ends = pd.concat([numeric.max(), numeric.min()])
    for name, code in ends[ends.isin(MISSING_CODES)].items():
        column = numeric[name].dropna()
        coded = column.index[column == code]
        others = column[~(column.isin(MISSING_CODES) & (column / code > 0.75))]  # 998 often goes with 999
        # A skewed measurement can end on such a number by chance, most easily a small one or one of many.
        needed = 3 if numeric.shape[1] > WIDE_PANEL else 2 if 0 < code < 100 else 1
        if len(coded) >= needed and others.nunique() > 1 and _stands_apart(code, len(coded), others):
            raise InputError(
                f"Column {name!r} is {code:g} for {name_rows(coded)}, and otherwise runs from "
                f"{others.min():g} to {others.max():g}. If {code:g} means missing, set missing_codes to "
                f"[{code:g}], or to {{{name}: [{code:g}]}} for this column alone. If it is a true value, "
                f"list {name!r} under trusted."
            )


def _stands_apart(code: float, count: int, others: pd.Series) -> bool:
    whole = not (others % 1).any()
    if code < 0 and whole and others.min() >= 0 and others.nunique() > 5:
        return True  # the only negative among counts or ages
    # One or two patients may be a measurement's own tail, unless they are very far out.
    spreads = 2 if count < 3 and others.nunique() > 5 else 1
    return (whole or abs(code) > 9) and (others - code).abs().min() > spreads * (others.max() - others.min())
