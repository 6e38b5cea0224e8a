"""GEO's series matrix files."""

import re
from pathlib import Path

import pandas as pd

from ..errors import InputError
from .expression import Expression
from .matrix import as_floats
from .sheets import with_one_spelling
from .tables import read_table
from .text import read_bytes, read_rows


def is_series_matrix(opening: str) -> bool:
    """Tell a series matrix by its first lines."""
    return bool(re.search(r'^"?!(Series|Sample)_', opening, re.MULTILINE))


def read_series_matrix(path: Path) -> Expression:
    """Read the values, and each sample's title, source and characteristics."""
    head, _, rest = read_bytes(path).partition(b"!series_matrix_table_begin")
    body, closed, _ = rest.partition(b"!series_matrix_table_end")
    if not closed:
        raise InputError(f"{path.name} ends before its table does. Download the series matrix again.")
    lines = body.removeprefix(b'"').lstrip().removesuffix(b'"').rstrip(b"\r\n")
    if b"\n" not in lines and b"\r" not in lines:
        raise InputError(
            f"{path.name} describes samples but has no expression table, as is usual for sequencing. "
            "Read the matrix among the series' supplementary files instead."
        )
    table = read_table(lines, text=[0])
    values = as_floats(table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0])))
    rows = list(read_rows(head))
    ids = next((row[1:] for row in rows if row[0] == "!Sample_geo_accession"), [])
    if sorted(filter(None, ids)) != sorted(values.columns):
        raise InputError(f"{path.name} describes other samples than its table holds. Download it again.")
    return Expression(values, _samples(rows, ids).loc[values.columns])


def _samples(rows: list[list[str]], ids: list[str]) -> pd.DataFrame:
    records: list[dict[str, str]] = [{"sample": sample} for sample in ids]
    headings: dict[tuple[str, str], str] = {}
    for tag, *cells in rows:
        if not (field := re.fullmatch(r"!Sample_(title|source_name|characteristics)_?(ch\d)?", tag)):
            continue
        # A sample that lacks one characteristic has its others on earlier lines, so only the key tells.
        for record, cell in zip(records, cells, strict=False):
            keyed = field[1] == "characteristics" and ":" in cell
            key, value = map(str.strip, cell.split(":", 1) if keyed else (field[1], cell))
            if value:
                taken = key.lower() in map(str.lower, (*headings.values(), "sample"))
                name = headings.setdefault((key.lower(), field[2]), f"{key} ({field[2]})" if taken else key)
                record[name] = f"{record[name]}; {value}" if name in record else value
    samples = read_table(pd.DataFrame(records), text=[0]).dropna(subset="sample")
    return with_one_spelling(samples.set_index("sample"))
