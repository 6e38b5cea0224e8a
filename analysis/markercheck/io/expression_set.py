"""Bioconductor's containers of expression data, in R's files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .r_files import read_r

# The matrix, and the tables that describe its columns and its rows.
ExpressionSet = tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]


def read_expression_sets(path: Path) -> dict[str, ExpressionSet]:
    """Return a file's ExpressionSets, SummarizedExperiments, DGELists and ELists by name.

    One in a list is ``list$member``, and one of several assays ``experiment$assay``.
    """
    return {name.strip("$"): _plain_set(*parts) for name, *parts in _search(read_r(path), "")}


def _search(content: Any, name: str) -> Iterator[tuple[str, Any, pd.DataFrame, pd.DataFrame]]:
    if "exprs" in getattr(content, "assayData", ()):
        yield name, content.assayData["exprs"], content.phenoData.data, content.featureData.data
    elif hasattr(content, "assays") and hasattr(content, "colData"):
        yield from _assays(content, name)
    elif isinstance(content, dict) and (kind := _edger_or_limma(content)):
        values, samples = (content[key] for key in kind)
        yield (
            name,
            values,
            samples.set_axis(values.columns),
            content.get("genes", values[[]]).set_axis(values.index),
        )
    elif isinstance(content, dict | list):
        for key, member in content.items() if isinstance(content, dict) else enumerate(content, 1):
            yield from _search(member, f"{name}${key}")


def _edger_or_limma(content: dict[str, Any]) -> tuple[str, str] | None:
    """Name a list's matrix and its table of samples, if it has both and they are in one order."""
    for keys in (("counts", "samples"), ("E", "targets")):
        values, samples = map(content.get, keys)
        if not (isinstance(values, pd.DataFrame) and isinstance(samples, pd.DataFrame)):
            continue
        if list(map(str, values.columns)) == list(map(str, samples.index)):
            return keys
    return None


def _assays(experiment: Any, name: str) -> Iterator[tuple[str, Any, pd.DataFrame, pd.DataFrame]]:
    rows = getattr(experiment, "rowRanges", experiment)
    named = getattr(rows, "ranges", getattr(rows, "partitioning", rows))  # of GRanges, or of a GRangesList
    features = _frame(rows.elementMetadata, named.NAMES)
    samples = _frame(experiment.colData, experiment.colData.rownames)
    assays = getattr(getattr(experiment.assays, "data", None), "listData", [])
    for key, values in assays.items() if isinstance(assays, dict) else enumerate(assays, 1):
        if isinstance(values, pd.DataFrame):
            yield f"{name}${key}" if len(assays) > 1 else name, values, samples, features


def _frame(slots: Any, names: pd.Series | None) -> pd.DataFrame:
    """Make a table of the plain columns of an S4 DataFrame."""
    columns = {
        key: cells.array for key, cells in dict(slots.listData).items() if isinstance(cells, pd.Series)
    }
    return pd.DataFrame(columns, pd.RangeIndex(slots.nrows[0]) if names is None else names.to_numpy())


def _plain_set(matrix: pd.DataFrame, samples: pd.DataFrame, features: pd.DataFrame) -> ExpressionSet:
    samples, features = _plain(samples, matrix.columns), _plain(features, matrix.index)
    return pd.DataFrame(matrix.to_numpy(float), features.index, samples.index), samples, features


def _plain(table: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Give an R data frame the floats and text that a table from any other file has."""
    if table.columns.empty and len(table) != len(names):
        table = pd.DataFrame(index=names)
    plain = table.astype(object).where(table.notna(), np.nan)
    numbers = table.select_dtypes("number", exclude="bool").columns
    if isinstance(plain.index, pd.RangeIndex):
        plain.index = pd.RangeIndex(1, len(plain) + 1)  # as R numbers them
    return plain.astype(dict.fromkeys(numbers, float)).rename(index=str, columns=str)
