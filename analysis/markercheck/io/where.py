"""The patients that the user asks for."""

import fnmatch
import operator
import re

import numpy as np
import pandas as pd

from ..errors import InputError, unknown_name
from ..levels import level_key
from .cells import numbers
from .variables import as_levels, values_in

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


def meets(column: pd.Series, condition: object, *, strict: bool) -> pd.Series:
    """Tell who has one of the values asked for and passes every test, such as ``>= 18`` or ``!= Oslo``.

    The answer is NA for a blank cell, unless all that is asked is what the cell must not be. With `strict`,
    a value that nobody has is taken for a misspelling.
    """
    levels = as_levels(column)
    values, keys = levels.categories, [level_key(value) for value in levels.categories]

    def has(value: str) -> np.ndarray:
        if value in values:  # The genotypes AA and aa are two levels with one key.
            return levels == value
        key = level_key(value)
        found = [each == key if key in keys else fnmatch.fnmatchcase(each, key) for each in keys]
        if strict and not any(found):
            raise unknown_name(f"{column.name!r} value", value, values)
        return levels.isin(values[found])

    wanted, passes, needs_value = [], np.ones(len(column), bool), False
    for text in values_in(condition):
        test = None if level_key(text) in keys else re.fullmatch(r"\s*(!=|[<>]=?)\s*(.+)", text)
        if not test:
            wanted.append(has(text))
        elif test[1] == "!=":
            passes &= ~has(test[2])
        else:
            passes &= _COMPARISONS[test[1]](numbers(column), _limit(column, test[2])).to_numpy()
        needs_value |= not test or test[1] != "!="
    answer = pd.Series(passes & np.any(wanted or True, axis=0), column.index, "boolean")
    return answer.mask(column.isna() & needs_value)


def _limit(column: pd.Series, text: str) -> float:
    if np.isnan(limit := pd.to_numeric(text, errors="coerce")):
        raise InputError(f"where compares {column.name!r} with {text!r}. Give a number, as in '>= 18'.")
    return limit


def in_words(name: str, condition: object, *, private: bool) -> str:
    """Give the reason for the patient flow. It does not quote values that are `private`, as ids are."""
    if private:
        return f"Not selected by {name!r}"
    texts = values_in(condition)
    tests = [text for text in texts if text.lstrip().startswith(("<", ">", "!="))]
    values = " or ".join(text for text in texts if text not in tests)
    return f"Outside the selection: {name!r} {' and '.join([f'is {values}'] * bool(values) + tests)}"
