"""Ids: the headings that they have, and the one way in which two files are joined by them."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from .cells import as_text

ROW_NUMBER = "data row"

PATIENT_ID = r"(bcr_)?(patient|u?subj(ect)?|participant)([\W_]?(id|identifier|no|number|barcode))?"
SAMPLE_ID = r"sample([\W_]?(id|identifier|barcode|name))?"
ROW_NAMES = r"column 1|unnamed: 0"
# The usual headings, the surest first.
_USUAL = (PATIENT_ID, r"(case|pat|pt)[\W_]?(id|no|number)", r"p?id|mrn|record[\W_]?id", SAMPLE_ID, ROW_NAMES)
_ANY_USUAL = re.compile("|".join(_USUAL), re.IGNORECASE)
# A word that any other id's heading may have, as in Study No. It is a hint, and the cells must bear it out.
ID_WORD = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|num|number|code|case|patient|subject)\W*$|^id[\W_])|[a-z](ID|Id|No)$|#"
)


def match_ids(ids: Iterable[object], keys: pd.Series) -> pd.Index:
    """Give, for each id, the index of the key that is the same but for case; None where there is none."""
    rows = {as_text(key).casefold(): row for row, key in keys.dropna().items()}
    return pd.Index([None if pd.isna(id) else rows.get(as_text(id).casefold()) for id in ids], object)


def looks_like_id(name: str) -> bool:
    """Tell whether a heading is one that ids usually have."""
    return bool(_ANY_USUAL.fullmatch(name))


def guess_id(columns: Collection[str], usual: Iterable[str] = _USUAL) -> str | None:
    """Return the column with the surest of the `usual` headings."""
    names = list(filter(looks_like_id, columns))
    return next((name for heading in usual for name in names if re.fullmatch(heading, name, re.I)), None)


def sample_column(columns: Collection[str]) -> str | None:
    """Return the first heading that names a sample."""
    return guess_id(columns, [SAMPLE_ID])
