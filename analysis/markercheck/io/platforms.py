"""Array designs, which tell the gene behind each probe: GEO platforms, ADF, GAL and plain tables."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ..errors import InputError, check_choice, name_some
from .expression import Expression
from .tables import Source, read_table
from .text import opening, read_rows

# The usual headings without their spaces and marks, the surest first.
_SYMBOL_HEADINGS = (
    r"(comment)?(gene|hugo|hgnc)?symbols?",
    r".*entry(hugo|hgnc).*",
    "gene",
    "(comment)?genename",
)
_PROBE_HEADINGS = ("Reporter Identifier", "Reporter Name", "Composite Element Name", "ID")
_HAS_PREAMBLE = re.compile(
    r'^"?(ATF\b|Array Design Name|[\^#!](PLATFORM|ID =|Annotation)|.*Reporter Name)', re.M
)


def symbol_column(names: Collection[str], symbol: str | None) -> str | None:
    """Return the heading of the gene symbols: `symbol` if given, or else a usual one."""
    if symbol is not None:
        return symbol if symbol in names else None
    bare = {re.sub(r"[\W_]", "", name.lower()): name for name in names}
    return next((bare[key] for usual in _SYMBOL_HEADINGS for key in bare if re.fullmatch(usual, key)), None)


def one_gene_a_probe(symbols: pd.Series) -> pd.Series:
    """Drop blank symbols, and give a probe that is listed with several genes all of them, as A///B."""
    pairs = symbols[~symbols.isin(["", "---"])].dropna()
    pairs = pairs[~pd.MultiIndex.from_arrays([pairs.index, pairs]).duplicated() & pairs.index.notna()]
    several = pairs.index.duplicated(keep=False)
    return pd.concat(
        [pairs[~several].astype(object), pairs[several].astype(object).groupby(level=0).agg("///".join)]
    )


def read_platform(source: Source) -> pd.DataFrame:
    """Read an array design as text, with the probe ids in its first column."""
    if isinstance(source, pd.DataFrame) or not _HAS_PREAMBLE.search(opening(source)):
        table = read_table(source, text=True)
        return table.reset_index() if table.index.dtype.kind == "O" else table
    rows = [row for row in read_rows(source) if any(row)]
    start = next((at for at, row in enumerate(rows) if any(name in row for name in _PROBE_HEADINGS)), None)
    if start is None:
        raise InputError(
            f"The platform has no table with a column named one of {name_some(_PROBE_HEADINGS)}."
        )
    end = next((at for at in range(start, len(rows)) if rows[at][0].startswith(("!", "[mapping"))), len(rows))
    table = pd.DataFrame(rows[start:end])  # an ADF ends a row at its last filled cell
    table = table[1:].set_axis(table.iloc[0].fillna(""), axis=1)
    table = table.loc[:, ~table.columns.duplicated()].mask(lambda cells: cells == "")
    probe = next(name for name in _PROBE_HEADINGS if name in table)
    return table.set_index(probe).reset_index()


def with_platform(expression: Expression, platform: pd.DataFrame, symbol: str | None) -> Expression:
    """Name the gene of each probe."""
    if symbol is not None:
        check_choice("platform column", symbol, platform.columns)
    column = symbol_column(platform.columns[1:], symbol)
    if column is None:
        raise InputError(
            f"The platform has no column of gene symbols among {name_some(platform.columns, 12)}. "
            "Name one as symbol, or leave the platform out."
        )
    probes = expression.values.index.dropna()
    # An ADF's composite elements name the rows of some processed matrices.
    candidates = [name for name in platform if name == platform.columns[0] or name in _PROBE_HEADINGS]
    ids = platform[max(candidates, key=lambda name: probes.isin(platform[name]).sum())]
    if (listed := probes.isin(ids).sum()) < max(1, min(len(probes), len(ids)) / 2):
        raise InputError(
            f"Only {listed:,} of {len(probes):,} probes are on this platform. The matrix has "
            f"{name_some(probes[:3])} and the platform {name_some(ids[:3])}. Give these arrays' own platform."
        )
    symbols = one_gene_a_probe(platform[column].set_axis(pd.Index(ids)))
    note = f"The platform names a gene for {probes.isin(symbols.index).sum():,} of {len(probes):,} rows."
    return replace(expression, symbols=symbols).noting(note)
