"""One call that reads expression data in any format. It is not in io, since raw scans need normalising."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype

from ..errors import InputError, check_choice, name_some
from ..io import geo, mage_tab
from ..io.barcodes import are_barcodes, one_sample_each, patient_of, usual_samples
from ..io.expression import Expression
from ..io.expression_set import ExpressionSet, read_expression_sets
from ..io.joining import looks_like_id
from ..io.matrix import as_floats, genes_on_log_scale, read_matrix, tidied
from ..io.measurements import restore_names
from ..io.platforms import gene_symbols, read_platform, with_platform
from ..io.r_files import R_SUFFIXES, choose_member, read_r_tables
from ..io.scans import read_scans
from ..io.sheets import Sheet, check_ids, with_one_spelling
from ..io.tables import Source, as_source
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
    units: str | None = None,
    tissues: str = "tumour",
    sdrf: Source | None = None,
) -> Expression:
    """Read an expression cohort. The result's ``notes`` say what was left out or merged.

    Parameters
    ----------
    source : path or DataFrame
        A matrix with ids in its first column (CSV, TSV, Excel or Parquet, gzipped or not); a GEO series
        matrix; an R file with a matrix, an ExpressionSet, a SummarizedExperiment or a DGEList; a MAGE-TAB
        matrix; or an SDRF or targets file that lists raw two-colour scans, which are normalised as in
        `normalise_scans`.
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
        The object or assay to read, if an R file holds several; or the sheet of a workbook.
    units : {"counts", "linear", "ratios", "log"}, optional
        What the values are, if they do not show it. Raw counts become log2(counts per million + 1), linear
        values such as TPM or intensities log2(value + 1), and ratios log2(ratio). "log" changes nothing.
    tissues : {"tumour", "all"}
        Of samples with TCGA barcodes, keep one tumour for each patient, or keep them all.
    sdrf : path or DataFrame, optional
        The SDRF of a processed matrix, if `samples` is a sheet of your own. A bare name lies beside `source`.
    """
    check_choice("value for tissues", tissues, ("tumour", "all"))
    samples, platform = (None if each is None else as_source(each) for each in (samples, platform))
    table = as_source(source)
    top, path = opening(table), Path(table if isinstance(table, str | PathLike) else "cohort").expanduser()
    if isinstance(sdrf, str) and Path(sdrf).name == sdrf:
        sdrf = path.with_name(sdrf)
    elif sdrf is None and samples is not None and mage_tab.is_sdrf(samples):
        sdrf, samples = samples, None
    scanned = not geo.is_series_matrix(top) and mage_tab.lists_scans(top)
    sheet = None if samples is None else Sheet.read(_sheet_in_r(samples, member), id)
    design = None if platform is None else read_platform(platform)
    if path.suffix.lower() in R_SUFFIXES:
        expression = _from_r(path, member, sheet, samples_in, symbol)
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
        expression = read_matrix(table, sheet, samples_in, symbol, member)
    check_ids(expression.samples.index)
    expression = genes_on_log_scale(expression, "log" if scanned else units)
    if design is not None and not (scanned and "Row" in design):
        expression = with_platform(expression, design, symbol)
    if symbol is not None and expression.symbols is None:
        raise InputError(f"There is no column {symbol!r} of gene symbols. Check its spelling.")
    if sdrf is not None:
        expression = mage_tab.by_sample(
            expression, mage_tab.read_hybridisations(sdrf, reference, None if sheet else id), ratios
        )
    if sheet is not None:
        expression = sheet.join(_named_as_in(sheet, expression, tissues))
    if tissues == "tumour":
        expression = _one_tumour_each(expression)
    return replace(tidied(expression), name=Path(path.name.removesuffix(".gz")).stem)


def _named_as_in(sheet: Sheet, expression: Expression, tissues: str) -> Expression:
    """Give the samples the sheet's ids, where R has changed them or the sheet has less of each barcode."""
    ids = _possible_ids(sheet)
    labels = restore_names(expression.samples.index, ids)
    if are_barcodes(labels).all():
        # A barcode ends at the aliquot, the vial, the sample or the patient.
        cuts = [labels, *(labels.str.replace(".", "-").str[:length] for length in (28, 16, 15, 12))]
        labels = max(cuts, key=lambda cut: cut.str.casefold().isin(ids.str.casefold()).sum())
    if not labels.has_duplicates:
        values, samples = expression.values.set_axis(labels, axis=1), expression.samples.set_axis(labels)
        return replace(expression, values=values, samples=samples)
    if tissues == "all":
        raise InputError(
            f"The sample sheet has one row for several samples of {name_some(labels[labels.duplicated()])}. "
            "List each sample by its whole barcode, or leave tissues unset."
        )
    return _named_as_in(sheet, _one_tumour_each(expression), tissues)


def _possible_ids(sheet: Sheet) -> pd.Series:
    """List the cells that could be ids. Row numbers and counts are none: R calls unnamed columns X1, X2."""
    ids = []
    for position, name in enumerate(sheet.keys):
        headed_as_ids = name != "column 1" and (position == 0 or looks_like_id(name))
        if headed_as_ids or not is_numeric_dtype(sheet.typed[name]):
            folded, spelt = sheet.keys[name].dropna(), sheet.typed[name].astype(str)
            ids += [spelt[row] if spelt[row].casefold() == key else key for row, key in folded.items()]
    return pd.Series(ids, dtype=object)


def _one_tumour_each(expression: Expression) -> Expression:
    labels = expression.samples.index
    chosen = labels[one_sample_each(labels)].sort_values()
    other_tissue = "of normal or other tissue, by their barcodes (the option tissues=all keeps them)"
    repeated = ~labels.isin(chosen[~patient_of(chosen).duplicated()])
    return expression.without(
        {other_tissue: ~usual_samples(labels), "from a tumour already counted": repeated}
    )


def _from_r(
    path: Path, member: str | None, sheet: Sheet | None, samples_in: str | None, symbol: str | None
) -> Expression:
    sets = read_expression_sets(path)
    found: dict[str, ExpressionSet | pd.DataFrame] = {**sets}
    if not sets or member not in (None, *sets):
        found = read_r_tables(path) | found
    if isinstance(chosen := choose_member(found, member, "member"), pd.DataFrame):
        return read_matrix(chosen, sheet, samples_in, symbol)
    values, samples, features = chosen
    return Expression(as_floats(values), with_one_spelling(samples), gene_symbols(features, symbol))


def _sheet_in_r(samples: Source, member: str | None) -> Source:
    """Find the sample sheet in an R file, which may hold the matrix too. Any other source stays as it is."""
    if not isinstance(samples, str | Path) or Path(samples).suffix.lower() not in R_SUFFIXES:
        return samples
    tables = read_r_tables(Path(samples))
    if len(others := [name for name in tables if name != member or len(tables) == 1]) > 1:
        raise InputError(
            f"{Path(samples).name} holds {name_some(others, 12)}. Name the matrix as member, or save the "
            "sample sheet alone."
        )
    return tables[others[0]] if others else samples
