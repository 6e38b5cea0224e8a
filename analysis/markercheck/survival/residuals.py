"""What a model got wrong: each patient's events, less those that it expected."""

import numpy as np

from ..cohort import Cohort
from .curves import stratum_rows


def martingale_residuals(cohort: Cohort, risk: np.ndarray) -> np.ndarray:
    """Give two rows: Breslow's martingale residuals, and the same with early events weighted up.

    In the second, each moment counts as the squared share of all events that are yet to come.
    """
    event_times = np.sort(cohort.time[cohort.event])
    to_come = 1 - event_times.searchsorted(cohort.time) / len(event_times)
    counted = cohort.event * np.array([np.ones(len(cohort)), to_come**2])
    residuals = np.empty_like(counted)
    for rows in stratum_rows(cohort.strata, len(cohort)):
        rows = rows[np.argsort(cohort.time[rows])]
        time, hazard = cohort.time[rows], np.exp(np.maximum(risk[rows] - risk[rows].max(), -600))
        at_risk = hazard[::-1].cumsum()[::-1][time.searchsorted(time)]
        baseline = (counted[:, rows] / at_risk).cumsum(axis=1)[:, time.searchsorted(time, "right") - 1]
        residuals[:, rows] = counted[:, rows] - hazard * baseline
    return residuals
