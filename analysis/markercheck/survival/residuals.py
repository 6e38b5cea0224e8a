"""What a model got wrong: each patient's events, less those that it expected."""

import numpy as np

from ..cohort import Cohort
from .curves import stratum_rows


def martingale_residuals(cohort: Cohort, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give Breslow's martingale residuals and the variances that the model expects of them.

    Each has two rows. In the first, every moment counts alike. In the second, which stresses early events,
    a moment counts as the squared share of all events that are yet to come.
    """
    event_times = np.sort(cohort.time[cohort.event])
    to_come = 1 - event_times.searchsorted(cohort.time) / len(event_times)
    counted = cohort.event * to_come ** np.array([[0], [2], [4]])
    expected = np.empty_like(counted)
    for rows in stratum_rows(cohort.strata, len(cohort)):
        rows = rows[np.argsort(cohort.time[rows])]
        time, hazard = cohort.time[rows], np.exp(np.maximum(risk[rows] - risk[rows].max(), -600))
        at_risk = hazard[::-1].cumsum()[::-1][time.searchsorted(time)]
        baseline = (counted[:, rows] / at_risk).cumsum(axis=1)[:, time.searchsorted(time, "right") - 1]
        expected[:, rows] = hazard * baseline
    return (counted - expected)[:2], expected[[0, 2]]
