"""Sorts patients so that the kernels can sum over each risk set by a running total."""

import numpy as np

from ._kernels.likelihood import RiskSets


def new_risk_sets(
    time: np.ndarray, event: np.ndarray, strata: np.ndarray | None, efron: bool, logistic: bool = False
) -> tuple[np.ndarray, RiskSets]:
    """Return the order in which kernels expect the patients, and their risk sets."""
    n = len(time)
    codes = np.zeros(n, int) if strata is None else np.unique(strata, return_inverse=True)[1]
    order = np.lexsort((event, -time, codes))
    time, event, codes = time[order], event[order], codes[order]
    starts = np.searchsorted(codes, np.arange(codes[-1] + 2))
    changes = (time[1:] != time[:-1]) | (event[1:] != event[:-1]) | (codes[1:] != codes[:-1])
    edges = np.flatnonzero(np.concatenate([[True], changes, [True]]))
    rows = np.flatnonzero(event)
    tie = np.concatenate([[0], np.cumsum(changes)])[rows]
    outlived_by = np.zeros(n, np.int64)
    outlived_by[rows] = edges[tie] - starts[codes[rows]]
    last, before = edges[tie + 1] - 1, np.where(outlived_by[rows] > 0, edges[tie] - 1, n)
    event_starts = np.searchsorted(rows, starts)
    exposure = np.searchsorted(last, np.arange(n))
    exposure[exposure == event_starts[codes + 1]] = len(rows)
    tied = (np.diff(edges)[tie] > 1) & (efron and not logistic)
    exposure[rows] += tied * (len(rows) + 1)
    support = min(len(rows), n - len(rows)) if logistic else len(rows)
    # Kernels need not check whether an unsigned index counts from the end.
    indices = (a.astype(np.uint32) for a in (starts, event_starts, outlived_by, exposure, rows, last, before))
    return order, RiskSets(event.astype(float), tied, support, logistic, *indices)
