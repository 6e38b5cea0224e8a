"""When two spellings are one level, and which of a model's levels each new patient has."""

import re
import unicodedata

import numpy as np
import pandas as pd

from .errors import InputError, name_some


def level_key(level: object) -> str:
    """Spell a level so that `III` matches ` iii.`, and `2` matches `2.0`."""
    text = unicodedata.normalize("NFKC", str(level)).replace("\0", " ")  # fixed-width exports pad with it
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(text.casefold().split())).removesuffix(".")


def has_level(values: pd.Series, level: str) -> pd.Series:
    """Give 1 for the patients at this level, 0 for the others, and NaN where it is missing."""
    return (values.astype(object).map(level_key) == level_key(level)).astype(float).mask(values.isna())


def split_at(numbers: np.ndarray, cut: float) -> pd.Categorical:
    """Sort numbers into the levels ``up to`` and ``over`` a cut."""
    codes = np.where(np.isnan(numbers), -1, numbers > cut)
    return pd.Categorical.from_codes(codes, [f"up to {cut:g}", f"over {cut:g}"])


def in_levels(values: pd.Series, levels: pd.Index) -> pd.Categorical:
    """Respell values as these levels. One that `merge` made, such as "I or II", takes each of its parts."""
    spellings = {level_key(part): level for level in levels for part in str(level).split(" or ")}
    spellings |= {level_key(level): level for level in levels}
    spellings |= {str(level): level for level in levels}
    found = {
        level: spellings.get(str(level), spellings.get(level_key(level)))
        for level in values.dropna().unique()
    }
    if unseen := [level for level, match in found.items() if match is None]:
        raise InputError(
            f"The model never saw {name_some(unseen)} as a level of {values.name!r}; it knows "
            f"{name_some(levels)}. Code the variable the same way in both cohorts."
        )
    return pd.Categorical(values.astype(object).map(found), levels)
