"""Reading, loading and simulating cohorts, beside the plain pandas route, which checks nothing."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case

import markercheck as mc
from markercheck.datasets.files import locate, read_rda
from markercheck.datasets.survival_cohorts import PANEL
from markercheck.io.tables import read_table

CLINICAL = ["age", "histology", "stage", "regimen"]


def _our_markers(path: Path) -> np.ndarray:
    cohort = mc.read_cohort(path, time="os_days", event="os_event", clinical=CLINICAL, molecular="marker*")
    return cohort.design.matrix[:, len(cohort.design.columns) - len(cohort.molecular) :]


def _pandas_markers(path: Path) -> np.ndarray:
    read = {".csv": pd.read_csv, ".xlsx": pd.read_excel}[path.suffix]
    table = read(path, dtype={"patient_id": str}, index_col="patient_id")
    markers = list(table.filter(like="marker"))
    table = table.dropna(subset=["os_days", "os_event", *CLINICAL, *markers])
    return pd.get_dummies(table[markers + CLINICAL], drop_first=True).to_numpy(float)[:, : len(markers)]


def _pandas_simulation() -> pd.DataFrame:
    rng, n = np.random.default_rng(0), 339
    markers = rng.multivariate_normal(np.zeros(20), 0.3 + 0.7 * np.eye(20), n)
    table = pd.DataFrame(markers).add_prefix("marker_").assign(age=rng.normal(60, 11, n))
    table["age_group"] = pd.cut(table["age"], [0, 50, 200])
    for name, n_levels in (("histology", 6), ("stage", 4), ("regimen", 2)):
        table[name] = pd.Categorical(rng.choice(list("abcdef"[:n_levels]), n))
    design = pd.get_dummies(table, drop_first=True, dtype=float)
    onset = rng.exponential(800 * np.exp(-design.iloc[:, 20:] @ np.full(11, 0.01)))
    follow_up = rng.uniform(365, 3650, n)
    return design.assign(time=np.minimum(onset, follow_up), event=onset <= follow_up)


def _pandas_kidney(proteins: Path, outcomes: Path) -> pd.DataFrame:
    (table,) = read_rda(proteins).values()
    table.index = table.pop("bcr_patient_barcode").astype(str).str[:12]
    records = pd.read_excel(outcomes, index_col="bcr_patient_barcode", engine="calamine")
    table = table.join(records, how="inner").dropna(subset=["OS.time", "PFI.time"])
    return table[table["ajcc_pathologic_tumor_stage"].str.startswith("Stage")]


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        for n, p, kind in ((339, 20, "csv"), (339, 20, "xlsx"), (20_000, 50, "csv"), (100, 10_000, "csv")):
            path, table = Path(folder, f"{n}.{kind}"), mc.simulate_table(n, p).round(4)
            (table.to_csv if kind == "csv" else table.to_excel)(path, index=False)
            size = f"{n:,} patients x {p:,} markers, .{kind}"
            ours, theirs = partial(_our_markers, path), partial(_pandas_markers, path)
            yield Case(f"read_cohort, {size}", "pandas, with no checks", ours, theirs, np.allclose, 1)
            if kind == "csv":
                ours, theirs = partial(read_table, path), partial(pd.read_csv, path)
                yield Case(f"read_table, {size}", "pandas.read_csv", ours, theirs, _same_markers, 1)
    yield Case(
        "simulate_cohort, 339 patients x 31 columns",
        "NumPy and pandas",
        lambda: mc.simulate_cohort().design.matrix,
        _pandas_simulation,
        lambda ours, theirs: ours.shape == theirs.drop(columns=["time", "event"]).shape,
        2,
    )
    files = [locate("KIRC.RPPA.20160128.rda"), locate("TCGA-CDR-SupplementalTableS1.xlsx")]
    yield Case(
        "load_cohort, TCGA kidney, second time",
        "rdata and pandas",
        lambda: mc.load_cohort("tcga-kidney").data,
        partial(_pandas_kidney, *files) if all(files) else None,
        lambda ours, theirs: np.array_equal(ours[list(PANEL)], theirs[list(PANEL)]),
        1,
    )


def _same_markers(ours: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    return np.allclose(ours.filter(like="marker"), theirs.filter(like="marker"))
