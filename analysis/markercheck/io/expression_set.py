"""R's data files, and Bioconductor's ExpressionSets in them, read without R."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError

# The matrix, and the tables that describe its columns and its rows.
ExpressionSet = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]


def read_rda(path: Path) -> Any:
    """Return an .rda file's objects by name, or an .rds file's one; an S4 object is a namespace of slots."""
    import rdata

    try:
        with warnings.catch_warnings(action="ignore"):
            return rdata.read_rds(path)
    except Exception as error:  # rdata has no error class of its own
        raise InputError(f"Cannot read {path.name} as R data ({error!r}). Save it again from R.") from error


def read_expression_sets(path: Path) -> dict[str, ExpressionSet]:
    """Return the ExpressionSets of an .rda or .rds file by name; one in a list is ``list$member``."""
    return dict(_search(read_rda(path), ""))


def _search(content: Any, name: str) -> Iterator[tuple[str, ExpressionSet]]:
    if "exprs" in getattr(content, "assayData", ()):
        yield name, _convert(content)
    elif isinstance(content, dict | list):
        for key, member in content.items() if isinstance(content, dict) else enumerate(content, 1):
            yield from _search(member, f"{name}${key}".removeprefix("$"))


def _convert(slots: Any) -> ExpressionSet:
    samples, features = _plain(slots.phenoData.data), _plain(slots.featureData.data)
    matrix = np.ma.filled(np.ma.asarray(slots.assayData["exprs"]).astype(float), np.nan)
    # R's NA is a signalling NaN, which upsets NumPy's nan-functions.
    matrix = np.where(np.isnan(matrix), np.nan, matrix)
    return pd.DataFrame(matrix, features.index, samples.index), samples, features


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Give an R data frame the floats and text that a table from any other file has."""
    plain = table.astype(object).where(table.notna(), np.nan)
    numbers = table.select_dtypes("number", exclude="bool").columns
    return plain.astype(dict.fromkeys(numbers, float)).rename(index=str, columns=str)
