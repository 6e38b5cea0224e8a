"""Expression readers, gene sets and two-colour normalisation, against the obvious library routes."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case
from statsmodels.nonparametric.smoothers_lowess import lowess

import markercheck as mc
from markercheck.datasets.files import locate, read_rda
from markercheck.datasets.scans import simulate_scans


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        for write in (matrices, series_matrix, raw_scans, gene_sets):
            yield from write(Path(folder))
    yield from normalisation()
    yield from public_files()


def same_values(ours, theirs):
    return np.allclose(ours.values, theirs, equal_nan=True)


def as_text(n_rows, n_columns, rows="g", columns="s"):
    rng = np.random.default_rng(0)
    cells = rng.normal(7, 2, 1000).round(4).astype(str).astype(object)
    lines = ["\t".join([f"{rows}{row}", *rng.choice(cells, n_columns)]) for row in range(n_rows)]
    return "\n".join(["\t".join(["id", *(f"{columns}{at}" for at in range(n_columns))]), *lines, ""])


def matrices(folder):
    def with_pandas(turned):
        values = pd.read_csv(folder / "matrix.tsv", sep="\t", index_col=0)
        values = values.T if turned else values
        pd.read_csv(folder / "sheet.csv", index_col=0).loc[values.columns]
        return values

    for genes, samples, turned in ((21_372, 49, False), (20_000, 300, False), (20_000, 300, True)):
        text = as_text(samples, genes, "s", "g") if turned else as_text(genes, samples)
        (folder / "matrix.tsv").write_text(text)
        (folder / "sheet.csv").write_text(
            "id,y\n" + "".join(f"s{at},{'ab'[at % 2]}\n" for at in range(samples))
        )
        yield Case(
            f"Read a matrix of {genes:,} genes x {samples} samples{', samples in rows' * turned}",
            "pandas.read_csv and a join",
            partial(mc.read_expression, folder / "matrix.tsv", samples=folder / "sheet.csv"),
            partial(with_pandas, turned),
            same_values,
            1,
        )


def series_matrix(folder):
    path, ids = folder / "series_matrix.txt", "\t".join(f"s{at}" for at in range(100))
    table = f"!series_matrix_table_begin\n{as_text(22_000, 100)}!series_matrix_table_end\n"
    path.write_text(f"!Sample_geo_accession\t{ids}\n{table}")
    yield Case(
        "Read a GEO series matrix, 22,000 x 100",
        "pandas.read_csv, values only",
        partial(mc.read_expression, path),
        partial(pd.read_csv, path, sep="\t", comment="!", index_col=0),
        same_values,
        1,
    )


def raw_scans(folder):
    spots = np.arange(21_372)
    names = ["F635 Mean", "F532 Mean", "B635 Median", "B532 Median", *(f"other {at}" for at in range(40))]
    scan = pd.DataFrame(
        {"Block": 1, "Row": spots // 100, "Column": spots % 100, "ID": [f"p{at}" for at in spots]}
    )
    scan[names] = np.random.default_rng(0).integers(50, 9999, (len(spots), len(names)))
    files = [folder / f"{at}.gpr" for at in range(6)]
    for file in files:
        file.write_text("ATF\t1.0\n0\t48\n" + scan.to_csv(sep="\t", index=False))
    (folder / "targets.csv").write_text(
        "file,Cy3,Cy5\n" + "".join(f"{at}.gpr,pool,t{at}\n" for at in range(6))
    )
    yield Case(
        "Read six GenePix scans of 21,372 spots",
        "pandas.read_csv of each",
        partial(mc.read_scans, folder / "targets.csv"),
        lambda: [pd.read_csv(file, sep="\t", skiprows=2) for file in files],
        lambda ours, theirs: np.array_equal(ours.red.T, [table["F635 Mean"] for table in theirs]),
        1,
    )


def gene_sets(folder):
    path, rng = folder / "sets.gmt", np.random.default_rng(0)
    genes = np.array([f"GENE{at}" for at in range(20_000)], object)
    path.write_text(
        "".join("\t".join([f"set{at}", "", *rng.choice(genes, 90)]) + "\n" for at in range(5_000))
    )

    def by_splitting():
        rows = (line.split("\t") for line in path.read_text().splitlines())
        return {row[0]: list(dict.fromkeys(filter(None, map(str.strip, row[2:])))) for row in rows}

    yield Case(
        "Read 5,000 gene sets", "splitting lines", partial(mc.read_gmt, path), by_splitting, dict.__eq__, 1
    )


def normalisation():
    def with_statsmodels(scans):
        signal = np.array([scans.red - scans.red_background, scans.green - scans.green_background])
        red, green = np.log2(np.where(signal > 0, signal, np.nan))
        options = {"frac": 0.3, "it": 3, "return_sorted": False}
        pairs = zip((red - green).T, (red + green).T / 2, strict=True)
        return [m - lowess(m, a, delta=0.01 * (np.nanmax(a) - np.nanmin(a)), **options) for m, a in pairs]

    for n_spots in (8_448, 44_000):
        scans = simulate_scans(n_spots)
        yield Case(
            f"Normalise a dye-swap pair of {n_spots:,} spots",
            "statsmodels lowess, with delta",
            partial(mc.normalise_scans, scans),
            partial(with_statsmodels, scans),
            # statsmodels departs a little from R at the brightest spots; the tests hold ours to limma.
            lambda ours, theirs: np.allclose(ours.ratios.T, theirs, atol=5e-3, equal_nan=True),
            2,
        )


def public_files():
    path = locate("GSE8842_eset.rda")
    yield Case(
        "Read an ExpressionSet, 6,536 x 83",
        "rdata, without checks",
        partial(mc.read_expression, path),
        path and (lambda: read_rda(path)["GSE8842_eset"].assayData["exprs"].to_pandas()),
        same_values,
        1,
    )
    table, symbols = locate("hgnc.table.rda"), ["tp53", "ORC6L", "KNTC2"]

    def with_pandas():
        known = read_rda(table)["hgnc.table"].drop_duplicates("Symbol", keep=False).set_index("Symbol")
        return known["Approved.Symbol"].reindex([symbol.upper() for symbol in symbols[1:]]).tolist()

    yield Case(
        "Bring gene symbols up to date, HGNC's table cached",
        "rdata and pandas",
        partial(mc.current_symbols, symbols),
        table and with_pandas,
        lambda ours, theirs: ours.current.tolist() == ["TP53", *theirs],
        1,
    )
