"""Reading large patient tables, beside the plain pandas route, which checks nothing."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case

import markercheck as mc

CLINICAL = ["age", "histology", "stage", "regimen"]


def _our_markers(path: Path) -> pd.DataFrame:
    cohort = mc.read_cohort(path, time="os_days", event="os_event", clinical=CLINICAL, molecular="marker*")
    return cohort.data[list(cohort.molecular)]


def _pandas_markers(path: Path) -> pd.DataFrame:
    return pd.read_csv(path).dropna().filter(like="marker")


def cases() -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "patients.csv")
        for n, p in ((100_000, 50), (300, 10_000)):
            mc.simulate_table(n, p).round(4).to_csv(path, index=False)
            ours, theirs = partial(_our_markers, path), partial(_pandas_markers, path)
            work = f"read_cohort, {n:,} patients x {p:,} markers"
            yield Case(work, "pandas, with no checks", ours, theirs, np.allclose, 0)
