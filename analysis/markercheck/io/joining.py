"""Ids: which column holds them, and the one way in which two files are joined by them."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from ..errors import InputError, check_choice, name_some
from .cells import as_text, name_rows
from .tables import Source, read_table

ROW_NUMBER = "data row"

_SAMPLE_ID = r"sample([\W_]?(id|identifier|barcode|name))?"
# The usual headings, the surest first. The last are those of row names saved without a heading.
_ID_NAMES = (
    r"(bcr_)?(patient|u?subj(ect)?|participant)([\W_]?(id|identifier|no|number|barcode))?",
    r"(case|pat|pt)[\W_]?(id|no|number)",
    r"p?id|mrn|record[\W_]?id",
    _SAMPLE_ID,
    r"column 1|unnamed: 0",
)
_ANY_ID = re.compile("|".join(_ID_NAMES), re.IGNORECASE)


def match_ids(ids: Iterable[object], keys: pd.Series) -> pd.Index:
    """Give, for each id, the index of the key that is the same but for case; None where there is none."""
    rows = {as_text(key).casefold(): row for row, key in keys.dropna().items()}
    return pd.Index([None if pd.isna(id) else rows.get(as_text(id).casefold()) for id in ids], object)


def looks_like_id(name: str) -> bool:
    """Tell whether a heading is one that ids usually have."""
    return bool(_ANY_ID.fullmatch(name))


def guess_id(columns: Collection[str]) -> str | None:
    """Return the column whose heading most surely names the patient."""
    names = list(filter(looks_like_id, columns))
    return next(
        (name for usual in _ID_NAMES for name in names if re.fullmatch(usual, name, re.IGNORECASE)), None
    )


def sample_column(columns: Iterable[str]) -> str | None:
    """Return the first heading that names a sample."""
    return next((name for name in columns if re.fullmatch(_SAMPLE_ID, name, re.IGNORECASE)), None)


def read_patients(source: Source, id: str | None, named: Collection[str], sheet: str | None) -> pd.DataFrame:
    """Read a table and index it by id, or by row number if it has none. A `named` column is not the id."""
    table = read_table(
        source,
        text=lambda name: name == id or (looks_like_id(name) and name not in named),
        sheet=sheet,
        repeated_names=True,
    )
    labelled = table.index.nlevels == 1 and (table.index.name is not None or table.index.dtype == object)
    if id is None and not (table.index.name and looks_like_id(str(table.index.name))):
        # These headings may be anything, so they are ids only if they tell the rows apart.
        vague = table.loc[:, table.columns.str.fullmatch(f"sample|{_ID_NAMES[-1]}", case=False)]
        unfit = vague.columns[vague.nunique() < len(table)]
        id = guess_id(table.columns.drop([*named, *unfit], errors="ignore"))
    rows = pd.RangeIndex(1, len(table) + 1, name=ROW_NUMBER)
    if labelled and id not in table and id in (None, table.index.name):
        ids = pd.Series(table.index.map(as_text, na_action="ignore"), rows, name=table.index.name or "id")
    elif id is None:
        return table.set_axis(rows)
    else:
        check_choice("column", id, table.columns)
        ids = table.loc[:, table.columns == id].iloc[:, 0].set_axis(rows)
    if ids.isna().any():
        raise InputError(f"{ids.name!r} is blank in {name_rows(rows[ids.isna()])}. Give every patient an id.")
    repeated = pd.Index([key.casefold() for key in ids]).duplicated()
    if repeated.any():
        raise InputError(
            f"{ids.name!r} repeats {name_some(ids[repeated].unique())} ({name_rows(rows[repeated])}). Keep "
            "one row for each patient, or name the column that does identify them as id."
        )
    return table.set_axis(pd.Index(ids))
