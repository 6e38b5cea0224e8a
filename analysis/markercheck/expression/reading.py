"""One call that reads expression data in any format. It is not in io, since raw scans need normalising."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..errors import InputError, check_choice, name_some
from ..io import geo, mage_tab
from ..io.expression import Expression
from ..io.expression_set import read_expression_sets
from ..io.matrix import as_floats, read_matrix, tidied
from ..io.platforms import read_platform, symbol_column, with_platform
from ..io.scans import read_scans
from ..io.sheets import Sheet, check_ids, with_one_spelling
from ..io.tables import Source
from ..io.text import opening
from .two_colour import normalise_scans


def read_expression(
    source: str | Path | pd.DataFrame,
    *,
    samples: Source | None = None,
    platform: Source | None = None,
    id: str | None = None,
    samples_in: str | None = None,
    symbol: str | None = None,
    reference: str | None = None,
    quantity: str | None = None,
    ratios: str | None = None,
    member: str | None = None,
) -> Expression:
    """Read an expression cohort. The result's ``notes`` say what was left out or merged.

    Parameters
    ----------
    source : path or DataFrame
        A matrix with ids in its first column (CSV, TSV, Excel or Parquet, gzipped or not); a GEO series
        matrix; an R ExpressionSet; a MAGE-TAB matrix; or an SDRF or targets file that lists raw
        two-colour scans, which are normalised as in `normalise_scans`.
    samples : path or DataFrame, optional
        A sample sheet or an SDRF, joined by id.
    platform : path or DataFrame, optional
        The gene of each probe: a GEO platform, an ADF, a GAL file or a table with probe ids first.
    id : str, optional
        The column of sample ids in `samples` or the SDRF.
    samples_in : {"columns", "rows"}, optional
        By default the side whose ids are in the sample sheet, or columns if there is no sheet.
    symbol : str, optional
        The column of gene symbols, if its heading is unusual.
    reference : str, optional
        The common reference of two-colour arrays, if two samples are on every array.
    quantity : str, optional
        The quantity to read, if a MAGE-TAB matrix holds several.
    ratios : {"Cy5/Cy3", "sample/reference"}, optional
        What the log ratios of a processed matrix are, if its SDRF has dye swaps.
    member : str, optional
        The ExpressionSet to read, if the R file holds several.
    """
    top, path = opening(source), Path("cohort" if isinstance(source, pd.DataFrame) else source).expanduser()
    sdrf = samples if samples is not None and mage_tab.is_sdrf(samples) else None
    scanned = not geo.is_series_matrix(top) and mage_tab.lists_scans(top)
    sheet = None if samples is None or sdrf is not None else Sheet.read(samples, id)
    design = None if platform is None else read_platform(platform)
    if path.suffix.lower() in (".rda", ".rdata", ".rds"):
        expression = _expression_set(path, member, symbol)
    elif geo.is_series_matrix(top):
        expression = geo.read_series_matrix(path)
    elif mage_tab.is_processed_matrix(top):
        expression = mage_tab.read_processed_matrix(path, quantity)
    elif scanned:
        scans = read_scans(
            path, platform=platform, reference=reference, id=None if sheet else id, symbol=symbol
        )
        expression = normalise_scans(scans).expression
    elif top.lstrip('"').startswith(("ATF", "Investigation Title", "MAGE-TAB Version", "indexs")):
        raise InputError(f"{path.name} is one part of an experiment. Give the SDRF or targets file instead.")
    else:
        expression = read_matrix(source, sheet, samples_in, symbol)
    check_ids(expression.samples.index)
    if design is not None and not (scanned and "Row" in design):
        expression = with_platform(expression, design, symbol)
    if symbol is not None and expression.symbols is None:
        raise InputError(f"There is no column {symbol!r} of gene symbols. Check its spelling.")
    if sdrf is not None:
        expression = mage_tab.by_sample(expression, mage_tab.read_hybridisations(sdrf, reference, id), ratios)
    if sheet is not None:
        expression = sheet.join(expression)
    return replace(tidied(expression), name=Path(path.name.removesuffix(".gz")).stem)


def _expression_set(path: Path, member: str | None, symbol: str | None) -> Expression:
    found = read_expression_sets(path)
    if not found:
        raise InputError(f"{path.name} holds no ExpressionSet. Save one, or write the matrix as CSV.")
    if member is None and len(found) > 1:
        raise InputError(f"{path.name} holds {name_some(found, 12)}. Name one of them as member.")
    check_choice("ExpressionSet", member := member or next(iter(found)), found)
    values, samples, features = found[member]
    symbols = features.get(symbol_column(features.columns, symbol))
    return Expression(as_floats(values), with_one_spelling(samples), symbols)
