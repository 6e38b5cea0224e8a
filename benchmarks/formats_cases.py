"""Reading a large expression matrix, beside the plain pandas route, which checks nothing."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Case

import markercheck as mc


def cases() -> Iterator[Case]:
    values = pd.DataFrame(np.random.default_rng(0).normal(7, 2, (20_000, 300)).round(4))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matrix.csv")
        values.add_prefix("gene", axis=0).add_prefix("sample").to_csv(path)
        yield Case(
            "read_expression, 20,000 genes x 300 samples",
            "pandas, with no checks",
            partial(mc.read_expression, path),
            partial(pd.read_csv, path, index_col=0),
            lambda ours, theirs: np.allclose(ours.values, theirs),
            0,
        )
