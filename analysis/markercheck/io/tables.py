"""The one reader of tables: text, workbooks, Parquet, R, SPSS, Stata and SAS files, and DataFrames."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain, filterfalse, islice
from os import PathLike, fsdecode
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ..errors import InputError, check_choice, name_some
from .cells import as_text, cells_of, interpret, is_missing, is_number
from .labels import LABELLED_FORMATS, read_labelled
from .r_files import R_SUFFIXES, choose_member, read_r_tables
from .text import ROWS_INSPECTED, File, is_filled, read_bytes, read_delimited

Source: TypeAlias = File | pd.DataFrame
TextColumns = bool | Collection[str | int] | Callable[[str], bool]

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


def read_table(
    source: Source, *, text: TextColumns = False, sheet: str | None = None, repeated_names: bool = False
) -> pd.DataFrame:
    """Read a table as people save it.

    The delimiter and the decimal mark are found from the content. Titles and ``#`` lines above the
    header are skipped, as are empty rows. A column whose cells are all numbers is numeric; any other
    is trimmed text. Missing values are NaN, and a column with no heading is ``column 1`` and so on.

    Parameters
    ----------
    source : path, DataFrame of pandas or polars, or the bytes of delimited text
    text : bool, names and positions, or a function of the name
        The columns that stay text, so that the id ``007`` is not the number 7. True means all.
    sheet : str, optional
        The sheet of a workbook, by default the first visible one with more than one column; or one of
        the tables in an R file.
    repeated_names : bool
        Whether two columns may share a heading.
    """
    source = as_source(source)
    if not isinstance(source, str | PathLike | bytes | pd.DataFrame):
        raise InputError(f"Give a table as a file's path or a DataFrame, not {type(source).__name__}.")
    label = "the table" if isinstance(source, bytes | pd.DataFrame) else Path(source).name
    kind = Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", label.lower())).suffix
    try:
        if isinstance(source, pd.DataFrame):
            table = _from_frame(source, text)
        elif kind in (".parquet", ".pq"):
            table = _from_frame(_parquet_table(read_bytes(source)), text)
        elif kind in LABELLED_FORMATS:
            table = _from_frame(read_labelled(read_bytes(source), kind, label), text)
        elif kind in R_SUFFIXES:
            table = _from_frame(choose_member(read_r_tables(Path(fsdecode(source))), sheet, "sheet"), text)
        elif kind in _WORKBOOKS:
            table = _from_rows(_sheet_rows(read_bytes(source), sheet), ",", text, label)
        else:
            delimiter, rows = read_delimited(read_bytes(source), label)
            table = _from_rows(rows, delimiter, text, label)
    except UnicodeError as error:
        raise InputError(f"{label} is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx.") from error
    except (pa.ArrowException, CalamineError, csv.Error, OSError) as error:
        raise InputError(
            f"Cannot read {label}: {error}. Check that it is whole and rightly named."
        ) from error
    pa.default_memory_pool().release_unused()
    if table.empty:
        raise InputError(f"There are no rows of data in {label}.")
    if not repeated_names:
        check_names_differ(table.columns)
    return table


def as_source(source: Source) -> Source:
    """Turn a frame of polars or Arrow into one of pandas, and leave any other source as it is."""
    if isinstance(source, pd.DataFrame) or not hasattr(source, "to_pandas"):
        return source
    frame = source.to_pandas()
    # The order of their plain categories is an accident, which must not choose the reference level.
    plain = [name for name, column in frame.select_dtypes("category").items() if not column.cat.ordered]
    return frame.astype(dict.fromkeys(plain, object))


def check_names_differ(names: pd.Index) -> None:
    """Refuse headings that appear twice."""
    if names.has_duplicates:
        repeated = name_some(names[names.duplicated()].unique())
        raise InputError(f"More than one column is named {repeated}. Rename or remove the copies.")


def _parquet_table(content: bytes) -> pd.DataFrame:
    """Read as pandas does, but without its scanner, which takes gigabytes for 20,000 columns."""
    return ParquetFile(io.BytesIO(content), pre_buffer=False).read(use_threads=False).to_pandas()


def _sheet_rows(content: bytes, sheet: str | None) -> Iterator[list[str]]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if sheet is not None:
        check_choice("sheet", sheet, workbook.sheet_names)
    visible = [about.name for about in workbook.sheets_metadata if about.visible == SheetVisibleEnum.Visible]
    names = visible if sheet is None else [sheet]
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in names)
    tables = (rows for rows in sheets if rows and len(rows[0]) > 1)
    return (list(map(as_text, row)) for row in next(tables, []))


def _from_rows(rows: Iterator[list[str]], delimiter: str, text: TextColumns, label: str) -> pd.DataFrame:
    rows = filter(is_filled, rows)
    headings, top = _header(list(islice(rows, ROWS_INSPECTED)), label)
    cells = chain.from_iterable(_whole_rows(chain(top, rows), len(headings), delimiter, label))
    # Arrow's strings take a quarter of the memory of Python's, so the cells are handed over a few at a time.
    pieces = iter(lambda: list(islice(cells, 100_000)), [])
    body = pa.chunked_array(
        [pa.array(piece, "large_string") for piece in pieces], "large_string"
    ).combine_chunks()
    if not len(body):
        return pd.DataFrame()
    # Where the comma may be the decimal mark, even "1.234" needs the other cells to settle it.
    decimal_commas = (re.search(r"\d,\d+$", cell) for row in top for cell in row if "," in cell)
    trust_points = delimiter == "," or not (delimiter == ";" or any(decimal_commas))
    by_column = (body[at :: len(headings)] for at in range(len(headings)))
    columns = interpret(by_column, _kept_as_text(headings, text), trust_points=trust_points)
    return _named(pd.DataFrame(dict(enumerate(columns))), headings).reset_index(drop=True)


def _whole_rows(rows: Iterator[list[str]], width: int, delimiter: str, label: str) -> Iterator[list[str]]:
    for row in rows:
        if len(row) == width:
            yield row
        elif not row[0].startswith("#"):
            raise InputError(
                f"A row of {label} has {len(row)} cells where the header has {width}. It begins "
                f"{delimiter.join(row)[:40]!r}. Mend that row, or remove it if it is a note."
            )


def _header(rows: list[list[str]], label: str) -> tuple[list[str], list[list[str]]]:
    """Take the first well-filled row as the header; return it and the rows below."""
    if not any(row[1:] for row in rows):
        raise InputError(f"Found no columns in {label}. Separate them by commas, semicolons, tabs or spaces.")
    # A title fills few cells. The corner cell counts as filled, as a matrix leaves it blank.
    filled = [len(row) - row[1:].count("") for row in rows]
    full = [at for at, count in enumerate(filled) if count > max(filled) / 2]
    # cBioPortal describes its columns in "#" rows, but a header may begin with "#" too.
    plain = next((at for at in full if not rows[at][0].startswith("#")), full[0])
    headings, *body = rows[full[0] if any(map(is_number, rows[plain])) else plain :]
    if body and all(len(row) == len(headings) + 1 for row in body):
        # R gives its row names no heading; other programs end each row with a delimiter.
        headings = ["", *headings] if any(row[-1] for row in body) else [*headings, ""]
    return headings, body


def _from_frame(frame: pd.DataFrame, text: TextColumns) -> pd.DataFrame:
    headings = [as_text(name) for name in frame.columns]
    keep_text = _kept_as_text(headings, text)
    frame = frame.set_axis(range(len(headings)), axis=1)
    worded = [
        at
        for at, dtype in enumerate(frame.dtypes)
        if keep_text[at] or dtype == np.dtype(object) or isinstance(dtype, pd.StringDtype)
    ]
    for at in frame.select_dtypes("category"):
        frame[at] = frame[at].cat.set_categories([*filterfalse(is_missing, frame[at].cat.categories)])
    columns = interpret((cells_of(frame[at]) for at in worded), (keep_text[at] for at in worded))
    typed = pd.DataFrame(dict(zip(worded, columns, strict=True)), frame.index)
    return _named(pd.concat([frame.drop(columns=worded), typed], axis=1).sort_index(axis=1), headings)


def _names(headings: list[str]) -> list[str]:
    return [" ".join(heading.split()) or f"column {number}" for number, heading in enumerate(headings, 1)]


def _kept_as_text(headings: list[str], text: TextColumns) -> list[bool]:
    if isinstance(text, bool):
        return [text] * len(headings)
    return [
        text(name) if callable(text) else name in text or at in text
        for at, name in enumerate(_names(headings))
    ]


def _named(frame: pd.DataFrame, headings: list[str]) -> pd.DataFrame:
    """Name the columns, and drop empty rows and the empty columns that have no heading."""
    filled = frame.notna().to_numpy()
    headed = np.array([bool(heading.strip()) for heading in headings], bool)
    return frame.set_axis(_names(headings), axis=1).loc[filled.any(axis=1), headed | filled.any(axis=0)]
