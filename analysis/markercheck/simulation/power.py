"""How often does each test find markers that do add something?"""

import numpy as np
import pandas as pd
from scipy import special

from ..errors import InputError, check_count
from .runs import LEVEL, PAPER, Settings, Simulation

NO_SIGNAL = "No signal"


def signal_scenarios(
    n_patients: int = 339, n_markers: int = 20, *, hazard_ratio: float = 1.25, correlation: float = 0.3
) -> dict[str, Settings]:
    """Give the settings of `simulate_cohort` for four shapes of signal, and for none.

    All four are equally strong: `hazard_ratio` is per standard deviation of the markers' combined effect.
    """
    check_count("n_markers", n_markers, 2, 100_000)
    if not (hazard_ratio > 0 and 0 <= correlation < 1):
        raise InputError("hazard_ratio must be above 0, and correlation from 0 to below 1.")
    base = {"n_patients": n_patients, "n_markers": n_markers, "correlation": correlation}
    scenarios: dict[str, Settings] = {}
    for shape, count in {"Sparse": 2, "Dense": n_markers}.items():
        for direction, opposed in {"one direction": False, "opposed": True}.items():
            sum_of_signs = count % 2 if opposed else count
            spread = np.sqrt(count * (1 - correlation) + correlation * sum_of_signs**2)
            signal = {"n_informative": count, "opposed": opposed, "signal": np.log(hazard_ratio) / spread}
            scenarios[f"{shape}, {direction}"] = base | signal
    return scenarios | {NO_SIGNAL: base}


def power_ratios(simulation: Simulation, reference: str = PAPER) -> pd.DataFrame:
    """Divide each test's power by the reference test's, with a 95% interval for the ratio.

    Both saw the same cohorts, so the variance of the log ratio is the number of cohorts on which they
    disagree over the product of their counts. A cohort that a test refuses counts as a miss. The ratio
    is NaN if either test found nothing.
    """
    found = simulation.pvalues <= LEVEL
    counts = found.groupby("scenario", sort=False).sum().replace(0, np.nan)
    disagreements = found.ne(found[reference], axis=0).groupby("scenario", sort=False).sum()
    ratio = counts.div(counts[reference], axis=0)
    spread = np.exp(special.ndtri(0.975) * np.sqrt(disagreements / counts.mul(counts[reference], axis=0)))
    ends = {"ratio": ratio, "lower": ratio / spread, "upper": ratio * spread}
    table = pd.DataFrame({name: frame.stack(future_stack=True) for name, frame in ends.items()})
    return table.rename_axis(["scenario", "test"])
