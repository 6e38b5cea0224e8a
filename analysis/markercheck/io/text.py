"""From a file to its bytes, and from bytes to rows of cells."""

import csv
import gzip
import io
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ..errors import InputError

File = str | os.PathLike[str] | bytes

MAX_BYTES = 2_000_000_000
ROWS_INSPECTED = 50


def read_bytes(source: File, count: int | None = None) -> bytes:
    """Return a file's content or its first bytes, unpacked if it is ``.gz``; refuse one past the limit."""
    if isinstance(source, bytes):
        return source[:count]
    path = Path(source).expanduser()
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            too_large = path.stat().st_size > MAX_BYTES
            content = b"" if too_large else file.read(count or MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}. Check its name and its folder.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path.name}: {error}. Check that it is a whole file.") from error
    if too_large or len(content) > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES:,} bytes. Keep only what you need.")
    return content


def opening(source: File | pd.DataFrame) -> str:
    """Return the start of a file, which tells its format; nothing for a table in memory."""
    return "" if isinstance(source, bytes | pd.DataFrame) else _decode(read_bytes(source, 1 << 16))


def read_rows(source: File) -> Iterator[list[str]]:
    """Split GMT, GEO and MAGE-TAB lines at every tab. Their quotation marks need not pair, so they go."""
    lines = _decode(read_bytes(source)).replace('"', "").splitlines()
    return (list(map(str.strip, line.split("\t"))) for line in lines)


def _decode(content: bytes) -> str:
    # Scanners and archives write their prose in any encoding; the ids and numbers are ASCII.
    return content.decode("utf-8-sig", errors="replace")


def read_delimited(content: bytes, label: str) -> tuple[str, Iterator[list[str]]]:
    """Return the delimiter that gives most rows one width, and the rows."""
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").readlines()
    widths = {delimiter: _widths(lines[:ROWS_INSPECTED], delimiter) for delimiter in "\t;|,"}
    delimiter = max(widths, key=lambda mark: max(widths[mark].values(), default=0))
    return delimiter, _split(lines, delimiter, max(widths[delimiter], default=2), label)


def _widths(lines: list[str], delimiter: str) -> Counter[int]:
    try:
        return Counter(
            len(row) for row in csv.reader(lines, delimiter=delimiter) if row[1:] and is_filled(row)
        )
    except csv.Error:  # a long line is one endless cell under the wrong delimiter
        return Counter()


def is_filled(row: list[str]) -> bool:
    """Tell whether any cell holds more than spaces."""
    return any(map(str.strip, row))


def _split(lines: list[str], delimiter: str, width: int, label: str) -> Iterator[list[str]]:
    """Yield the rows, but refuse a cell that holds whole rows, as one does if its quote is never closed."""
    reader, start = csv.reader(lines, delimiter=delimiter), 0
    try:
        for row in reader:
            several_lines = reader.line_num > start + 1
            if several_lines and any("\n" in cell and cell.count(delimiter) >= width - 1 for cell in row):
                break
            start = reader.line_num
            yield row
        else:
            return
    except csv.Error:  # the cell has outgrown csv's limit
        if '"' not in lines[start]:
            raise
    opened = lines[start].rpartition('"')[2].strip()[:40]
    raise InputError(
        f"In {label}, the quotation mark before {opened!r} is not closed on its line and swallows the rows "
        "below. Close it or remove it."
    )
