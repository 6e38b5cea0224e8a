"""SPSS, Stata and SAS files, whose codes have labels."""

import io
from collections.abc import Mapping

import pandas as pd

from ..errors import InputError

# By suffix, the name of pyreadstat's function.
LABELLED_FORMATS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_labelled(content: bytes, suffix: str, name: str) -> pd.DataFrame:
    """Read a file with labels in place of codes, and gaps for the codes that it declares missing."""
    import pyreadstat

    read = getattr(pyreadstat, LABELLED_FORMATS[suffix])
    try:
        table, about = read(io.BytesIO(content), dates_as_pandas_datetime=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"Cannot read {name}: {error}. Check that it is whole and rightly named.") from error
    for column, labels in about.variable_value_labels.items():
        table[column] = codes_as_labels(table[column], labels)
    return table


def codes_as_labels(column: pd.Series, labels: Mapping[object, str]) -> pd.Series:
    """Make a column's codes levels, in the codes' order. One with unlabelled values is a measurement."""
    codes = column.dropna().drop_duplicates().sort_values()
    if codes.empty or not codes.isin(labels).all():
        return column
    return column.map(labels).astype(pd.CategoricalDtype(codes.map(labels).unique()))
