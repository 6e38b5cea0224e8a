"""Choose a cohort's variables and give each its type."""

import fnmatch
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_string_dtype

from ..errors import InputError, check_choice, name_some, unknown_name
from ..levels import level_key, split_at
from .cells import as_text, is_number, numbers
from .joining import looks_like_id
from .tables import check_names_differ

Names = str | Iterable[str] | None

MAX_LEVELS = 50
MAX_VARIABLES = 100_000
# A panel wider than this cannot be mended by hand, so its useless markers are set aside, not refused.
WIDE_PANEL = 100

_OUTCOME_NAME = re.compile(
    r"^(os|pfs|pfi|dfs|dfi|rfs|dss|ttp)([\W_]|$)|^efs[\W_]|(^|[\W_])(survival|follow.?up|progress(ed|ion)"
    r"|relapsed?|recurre(d|nce)|death|died|dead|vital|event)([\W_]|$)",
    re.IGNORECASE,
)


class Blocks(NamedTuple):
    """The columns of a table that the analysis uses. The strata count as clinical."""

    outcome: list[str]
    clinical: list[str]
    molecular: list[str]

    @property
    def names(self) -> list[str]:
        """Every column."""
        return [*self.outcome, *self.clinical, *self.molecular]


def listed(names: Names, columns: Collection[str] = ()) -> list[str]:
    """Return names as a list; one string may hold several, with commas between."""
    if isinstance(names, str):
        names = [names] if names in columns else names.split(",")
    return [" ".join(as_text(name).split()) for name in ([] if names is None else names) if name != ""]


def values_in(given: object) -> list[str]:
    """Write one value, or a list of them, or a list of lists, as a list of text."""
    if isinstance(given, Iterable) and is_list_like(given):
        return [text for item in given for text in values_in(item)]
    return [] if given is None else [as_text(given)]


def expand(names: Names, columns: pd.Index, *, skip: Collection[object] = ()) -> list[str]:
    """Turn names and glob patterns into columns. A pattern passes over the columns in `skip`."""
    found = []
    for name in listed(names, columns):
        if name in columns:
            found.append(name)
            continue
        matches = re.compile(fnmatch.translate(name)).match
        if not (matched := [column for column in columns if matches(column) and column not in skip]):
            raise unknown_name("column matching" if set(name) & set("*?") else "column", name, columns)
        found += matched
    return list(dict.fromkeys(found))


def choose_blocks(
    columns: pd.Index, outcome: list[str], strata: str | None, id: str | None, clinical: Names, markers: Names
) -> Blocks:
    """Check that the table has one column for each role, and find its variables."""
    stratum = [strata] if strata else []
    if len(set(roles := outcome + stratum)) < len(roles):
        raise InputError(f"The time, the event and the strata need a column each, not {name_some(roles)}.")
    for name in roles:
        check_choice("column", name, columns)
    check_names_differ(columns[columns.isin(roles)])
    record = choose(clinical, columns, markers, outcome, [strata, id])
    molecular = choose(markers, columns, clinical, outcome, [strata, id])
    check_blocks(record, molecular)
    return Blocks(outcome, record + stratum, molecular)


def choose(
    names: Names, columns: pd.Index, other: Names, reserved: Collection[object], skip: Collection[object]
) -> list[str]:
    """Find a block's columns. A pattern passes over ids, `skip` and what either block names outright."""
    named = {*listed(names, columns), *listed(other, columns)}
    chosen = expand(names, columns, skip={*named, *skip, *filter(looks_like_id, columns)})
    if taken := [name for name in chosen if name in reserved or name in skip]:
        raise InputError(
            f"{name_some(taken)} cannot be a predictor, being the outcome, the id or the strata. "
            "Take it out of clinical and molecular, or narrow the pattern that matches it."
        )
    if suspects := [name for name in chosen if name not in named and looks_like_outcome(name)]:
        raise InputError(
            f"A pattern matches {name_some(suspects)}, which looks like an outcome and would give the answer "
            "away. Narrow the pattern or, if it was known at the start, also list the column by name."
        )
    check_names_differ(columns[columns.isin(chosen)])
    return chosen


def check_blocks(clinical: list[str], molecular: list[str]) -> None:
    """Refuse blocks that are too large or share a variable."""
    check_limit(len(clinical) + len(molecular), MAX_VARIABLES, "variables")
    if both := sorted(set(clinical) & set(molecular)):
        raise InputError(f"{name_some(both)} is both clinical and molecular. Keep it in one block.")


def check_limit(count: int, limit: int, things: str) -> None:
    """Refuse more patients or variables than the limit."""
    if count > limit:
        raise InputError(f"There are {count:,} {things} and the limit is {limit:,}. Choose fewer.")


def looks_like_outcome(name: str) -> bool:
    """Tell whether a heading is one that outcomes usually have, such as ``pfs_days``."""
    return bool(_OUTCOME_NAME.search(name))


def typed(table: pd.DataFrame, categorical: Names) -> pd.DataFrame:
    """Make each column a float or a categorical. Text among numbers is refused, never made a level."""
    coded = expand(categorical, table.columns)
    plain = np.array([kind.kind in "fiu" for kind in table.dtypes], bool) & ~table.columns.isin(coded)
    values = table.loc[:, plain].to_numpy(float, na_value=np.nan, copy=True)  # thousands of genes at once
    values[np.isnan(values)] = np.nan  # R's NA is a NaN that warns in arithmetic.
    plain[plain] = finite = ~np.isinf(values).any(axis=0)
    others = {name: _typed(table[name], name in coded) for name in table.columns[~plain]}
    numeric = pd.DataFrame(values[:, finite], table.index, table.columns[plain])
    return pd.concat([numeric, pd.DataFrame(others, table.index)], axis=1)[table.columns]


def _typed(column: pd.Series, categorical: bool) -> np.ndarray | pd.Categorical:
    name = column.name
    if column.dtype.kind in "mM":
        raise InputError(f"Column {name!r} holds dates or durations. Give a number, such as age in years.")
    if not categorical and column.dtype.kind in "fiu":
        return numbers(column).to_numpy()
    if not categorical and is_string_dtype(column.dtype) and _meant_as_numbers(column):
        remedy = f" Or add it to missing_codes, or list {name!r} under categorical."
        return numbers(column, remedy).to_numpy()
    levels = as_levels(column)
    n_levels = len(levels.categories)
    if n_levels > MAX_LEVELS or (not categorical and n_levels > max(10, len(column) / 2)):
        raise InputError(
            f"Column {name!r} has {n_levels} different values, such as {name_some(levels.categories, 3)}, "
            f"which is too many for categories (at most {MAX_LEVELS}). Use merge, or write plain numbers."
        )
    return levels


def _meant_as_numbers(column: pd.Series) -> bool:
    """Tell whether any cell is a number, or all are numbers with one unit, such as ``12 mg``."""
    cells = column.dropna().unique()
    units = {re.sub(r"^[<>≤≥~$€£]?\s*[-+]?[\d.,]+\s*", "#", cell) for cell in cells}
    return any(map(is_number, cells)) or (len(cells) > 2 and len(units) == 1)


def as_levels(column: pd.Series) -> pd.Categorical:
    """Merge spellings that differ only in case or spaces, under the commonest; sort T2 before T10."""
    codes, values = pd.factorize(column, sort=True)
    spellings = [as_text(value).strip() for value in values]
    keys = [level_key(spelling) for spelling in spellings]
    if len(set(keys)) == 1 and any(re.fullmatch(r"([A-HJ-Z])(?i:\1)", s) and s.istitle() for s in spellings):
        keys = spellings  # the genotypes AA, Aa and aa
    commonest_last = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(keys)), kind="stable")[::-1]
    labels = {keys[position]: spellings[position] for position in commonest_last}
    order = list(dict.fromkeys(keys))
    if is_string_dtype(column.dtype):
        order.sort(key=lambda key: re.sub(r"\d+", lambda digits: digits[0].zfill(12), key))
    position = {key: at for at, key in enumerate(order)}
    merged = np.array([*(position[key] for key in keys), -1])[codes]
    return pd.Categorical.from_codes(merged, [labels[key] for key in order])


def as_strata(column: pd.Series) -> np.ndarray:
    """Read each patient's centre or study."""
    if column.nunique() > len(column) / 2:
        raise InputError(
            f"{column.name!r} differs for most patients, so it cannot be the strata. Name a centre or study."
        )
    return np.asarray(as_levels(column))


def with_merged(table: pd.DataFrame, merge: Mapping[str, object], *, strict: bool) -> pd.DataFrame:
    """Join each list of levels into one, named as ``I or II``. A variable may have a list of such lists."""
    table = table.copy(deep=False)
    for name, groups in merge.items():
        check_choice("variable to merge called", name, table.columns)
        levels = as_levels(table[name])
        joined: dict[str, str] = {}
        nested = list(groups) if isinstance(groups, list | tuple) and any(map(is_list_like, groups)) else None
        for group in map(values_in, nested or [groups]):
            if len(group) < 2 or any(level_key(level) in joined for level in group):
                raise InputError(f"To merge levels of {name!r}, list two or more, and none of them twice.")
            joined |= dict.fromkeys(map(level_key, group), " or ".join(group))
        keys = [level_key(level) for level in levels.categories]
        if strict and (absent := [v for v in values_in(groups) if level_key(v) not in keys]):
            raise unknown_name(f"{name!r} level", absent[0], levels.categories)
        labels = [joined.get(key, level) for key, level in zip(keys, levels.categories, strict=True)]
        table[name] = pd.Categorical(np.array([*labels, None])[levels.codes], list(dict.fromkeys(labels)))
    return table


def with_groups(data: pd.DataFrame, split: Mapping[str, float | str]) -> pd.DataFrame:
    """Put the two groups of each split variable, as ``age_group``, after that variable."""
    data = data.copy()
    for name, cut in split.items():
        check_choice("variable to split", name, data.columns)
        if (group := f"{name}_group") in data:
            raise InputError(
                f"Splitting {name!r} makes {group!r}, which is a variable already. Keep only one."
            )
        column, value = data[name], pd.to_numeric(cut, errors="coerce")
        numeric = column.dtype == float
        if not (numeric and column.min() <= value < column.max()):
            span = f"runs from {column.min():g} to {column.max():g}" if numeric else "is not numeric"
            raise InputError(f"Cannot split {name!r} at {cut!r}: it {span}. Change or remove the split.")
        data.insert(data.columns.get_loc(name) + 1, group, split_at(column.to_numpy(), value))
    return data


def with_references(data: pd.DataFrame, reference: Mapping[str, object]) -> pd.DataFrame:
    """Drop the levels that nobody has, and put each chosen reference first."""
    data = data.copy()
    for name in data.select_dtypes("category"):
        data[name] = data[name].cat.remove_unused_categories()
    for name, wanted in reference.items():
        check_choice("variable", name, data.columns)
        if data[name].dtype != "category":
            raise InputError(f"{name!r} is numeric, so it has no reference level. List it under categorical.")
        levels = list(data[name].cat.categories)
        alike = [level for level in levels if level_key(level) == level_key(wanted)]
        if not alike:
            raise unknown_name(f"{name!r} level", wanted, levels)
        first = wanted if wanted in alike else alike[0]
        data[name] = data[name].cat.reorder_categories(sorted(levels, key=lambda level: level != first))
    return data
