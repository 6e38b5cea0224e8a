"""Tell from the data which rows are one patient's, when no heading says so.

Rows count as one patient's only if they agree far better than different people do by chance. So a centre or a
family, whose members differ, is no id, and people who match on a few coarse columns stay apart.
"""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

from ..errors import InputError, name_some
from .cells import name_rows
from .joining import ID_WORD, ROW_NUMBER, sample_column
from .variables import Blocks

# So many of a block's columns tell people apart as well as all of them would.
_ENOUGH = 30
# Members of such a group may share much, as twins do their age, so there only the outcome can show a repeat.
_GROUP_WORD = r"(?i)fam|pair|twin|match|set|house|litter|cent|site|group|cluster|batch|plate|slide|post|zip"
DATE = r"\d{1,4}[-./]\d\d?[-./]\d\d|\d\d?[- ][A-Za-z]{3,9}[- ]\d\d"


class _Look(IntEnum):
    """How much a column looks like an id. The less it does, the more the data must show."""

    ANYTHING = 0
    CODE = 1  # of a person, or of a group
    PERSONAL = 2  # headed like a person's
    ID = 3  # and nearly all different


def _codes(table: pd.DataFrame) -> pd.DataFrame:
    """Number each column's values; a blank is -1."""
    return pd.DataFrame({name: pd.factorize(column)[0] for name, column in table.items()}, table.index)


def _groups(codes: pd.DataFrame) -> pd.Series:
    """Number the distinct rows."""
    return codes.groupby(list(codes), sort=False).ngroup() if codes.shape[1] else pd.Series(0, codes.index)


def _pairs(groups: pd.Series) -> float:
    """Count the pairs of rows that share a value."""
    sizes = groups.value_counts().to_numpy(float)
    return (sizes * (sizes - 1) / 2).sum()


def _chance(values: pd.Series) -> float:
    """Give the chance that two people share a value, which is never quite nil."""
    return min(1, (_pairs(values) + 1) / max(1, len(values) * (len(values) - 1) / 2))


def find_ids(table: pd.DataFrame, blocks: Blocks, *, has_id: bool) -> pd.Series | None:
    """Return an unused column whose repeated values mark rows of one patient, if there is one."""
    parts = [table[block[:_ENOUGH]] for block in blocks if block]
    used = pd.concat(parts, axis=1)
    filled = used.notna().any(axis=1)
    parts = [_codes(part[filled]) for part in parts]
    ranks = used.select_dtypes("number", exclude="timedelta").astype(float).rank()
    found = {}
    for name in table.columns.drop(blocks.names)[:500]:
        column = table[name]
        if (look := _look_at(column)) is None:
            continue
        known = column[filled].dropna()
        if known.is_unique:  # Any further rows are blank in all that is used, as a visit's form is.
            fits = column.dropna().isin(known).all()
        elif look == _Look.ID and not has_id:
            fits = True
        else:
            firsts = known.index.to_series().groupby(known, observed=True).transform("first")
            pairs = firsts[firsts != firsts.index]
            others = [part.drop(columns=_made_from(column, ranks), errors="ignore") for part in parts]
            fits = _nearly_copies(pairs, others, look) or _visits(pairs, others, look)
        if fits:
            found[name] = (look >= _Look.CODE, -column.nunique())
    return table[max(found, key=lambda name: found[name])] if found else None


def _look_at(column: pd.Series) -> _Look | None:
    """Judge a column by itself. It is no id if it never repeats, or holds fractions or few values."""
    name, kind, distinct = str(column.name), column.dtype.kind, column.nunique()
    if kind in "mMb" or not 5 <= distinct < column.count() or (kind == "f" and (column % 1).any()):
        return None
    headed = ID_WORD.search(name)
    worded = kind in "OU" and not re.match(DATE, str(column.dropna().iloc[0]))
    if not (headed or (worded and distinct > len(column) / 4)):
        return None if column.hasnans else _Look.ANYTHING
    if column.isna().mean() > 0.1:
        return None
    if not headed or distinct < 20 or re.search(_GROUP_WORD, name):
        return _Look.CODE
    plain = distinct > 0.95 * column.count() and (worded or name.lower().endswith("id"))
    return _Look.ID if plain else _Look.PERSONAL


def _made_from(column: pd.Series, ranks: pd.DataFrame) -> list[str]:
    """List the variables that keep step with a measurement, as its logarithm does, and so agree with it."""
    if column.dtype.kind in "OU":
        return []
    correlations = ranks.assign(**{ROW_NUMBER: column.rank().astype(float)}).corr().iloc[-1, :-1]
    return list(ranks.columns[correlations**2 > 0.8])


def _compare(pairs: pd.Series, codes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Tell where each row agrees with its pair, and how surprising that is, as minus log10 of its chance."""
    one, other = codes.loc[pairs.index].to_numpy(), codes.loc[pairs].to_numpy()
    chances = np.array([_chance(values) for _, values in codes.drop(pairs.index).items()])
    surprise = np.where((one == other) & (one >= 0), -np.log10(chances), 0)
    return (one == other) | (one < 0) | (other < 0), surprise


def _nearly_copies(pairs: pd.Series, parts: list[pd.DataFrame], look: _Look) -> bool:
    """Tell whether the paired rows are alike, in all blocks or all but one, beyond any chance."""
    agree, surprise = _compare(pairs, pd.concat(parts, axis=1))
    block = np.repeat(range(len(parts)), [part.shape[1] for part in parts])
    # By the block that may differ, the least surprise in a typical pair. Matched pairs and twins are alike
    # but for their outcome, which is block 0, so without that the likeness must be striking.
    least = {None: 0, 0: 3 if len(parts) == 3 else 4, 1: 1, 2: 1}
    for skipped in [None, *range(len(parts))]:
        compared = block != skipped
        alike = agree[:, compared].all(axis=1)
        evidence = np.sort(surprise[alike][:, compared])
        if look >= _Look.CODE:
            sure = alike.mean() >= 0.9 and evidence.sum() > 3
        else:  # Such a column may come from one or two of the others, as months do from days.
            sure = alike.all() and evidence[:, : -2 if skipped == 0 else -1].sum() > 8
        if sure and np.median(evidence.sum(axis=1)) > least[skipped]:
            return True
    return False


def _visits(pairs: pd.Series, parts: list[pd.DataFrame], look: _Look) -> bool:
    """Tell whether many paired rows share what stays the same between visits, though measurements change."""
    agree, surprise = _compare(pairs, pd.concat(parts, axis=1))
    lasting = agree.mean(axis=0) >= 0.95
    telling = len(pairs) >= 10 and surprise[:, lasting].mean(axis=0).sum() > 1.2
    return telling and (look >= _Look.PERSONAL or (look == _Look.CODE and lasting[: parts[0].shape[1]].all()))


def find_copies(table: pd.DataFrame, blocks: Blocks) -> pd.Series:
    """Number the rows so that plain copies share a number. Refuse many repeats that cannot be told apart."""
    used = [name for block in blocks for name in block[:_ENOUGH]]
    codes = _codes(table[used][table[blocks.outcome].notna().any(axis=1)])
    apart = pd.Series(range(len(table)), table.index)
    if codes.duplicated().any():
        numberings = [name for name in table if ID_WORD.search(name) and not sample_column([name])]
        if any(table[name].is_unique for name in numberings) and codes.duplicated().mean() < 0.2:
            return apart  # Their ids say that these few differ. Were they many, the ids would be of rows.
        # Unused columns may settle it, but for row numbers and their like, in which copies differ too.
        others = [name for name in table.columns.drop(blocks.names)[:_ENOUGH] if not table[name].is_unique]
        for people in (
            _evenly_repeated(codes),
            _identical(codes),
            _identical(codes.join(_codes(table[others]))),
        ):
            if people is not None:
                return people.reindex(table.index).fillna(-1 - apart)
    for part in (codes, codes.drop(columns=blocks.molecular, errors="ignore")):
        if part.duplicated().any():
            _check_few_repeats(part, codes[blocks.outcome[-1]])
    return apart


def _evenly_repeated(codes: pd.DataFrame) -> pd.Series | None:
    """Number the people if all have as many rows. Two who match by chance then show as twice as many."""
    groups = _groups(codes)
    each = np.gcd.reduce(groups.value_counts(), initial=0)
    if each < 2 or groups.nunique() < 15:
        return None
    return groups + len(groups) * (groups.groupby(groups).cumcount() // each)


def _identical(codes: pd.DataFrame) -> pd.Series | None:
    """Number the distinct rows, if different people could hardly match so well."""
    seen, expected = _repeats(codes)
    return _groups(codes) if seen and expected < 0.01 else None


def _check_few_repeats(codes: pd.DataFrame, status: pd.Series) -> None:
    """Refuse a table in which even the unusual rows repeat. Different people match in the commonplace."""
    seen, expected = _repeats(codes)
    groups = _groups(codes)
    sizes = groups.map(groups.value_counts())
    shares = [(values.map(values.value_counts()) - sizes + 1) / len(codes) for _, values in codes.items()]
    unusual = sizes[(len(codes) * np.prod(shares, axis=0) < 0.2) & ~groups.duplicated()]
    # The censored alone may match for a reason, as when all who began together were last seen together.
    repeated = (unusual > 1).groupby(status).agg(["mean", "size"]).query("size >= 8")["mean"]
    many = seen > 5 * expected and len(unusual) >= 15 and repeated.min() > 0.3
    if many or _evenly_repeated(codes) is not None:
        raise InputError(
            f"{seen} of the {len(codes)} rows repeat another in {name_some(codes)}, as "
            f"{name_rows(groups.index[groups == groups.mode()[0]])} do, which is more than chance "
            "explains. If a patient has several rows, name the column of ids as id. If each row is a "
            f"different person, set id to {ROW_NUMBER!r}."
        )


def _repeats(codes: pd.DataFrame) -> tuple[int, float]:
    """Count the rows that repeat another, and how many would among different people."""
    distinct = codes.drop_duplicates()
    if len(distinct) == len(codes):
        return 0, 0.0
    chances = {name: _chance(values) for name, values in distinct.items()}
    if_independent = len(distinct) ** 2 / 2 * np.prod(list(chances.values()))
    # Columns go together, so judge also by the people who differ in only one.
    nearly = [_pairs(_groups(distinct.drop(columns=name))) * chance for name, chance in chances.items()]
    return len(codes) - len(distinct), max(if_independent, *nearly)
