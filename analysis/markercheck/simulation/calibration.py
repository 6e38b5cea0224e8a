"""Does each test cry wolf in 5% of cohorts whose markers add nothing, and no more?"""

import numpy as np
import pandas as pd
from scipy import special

from ..shuffle.schemes import SCHEMES
from .runs import CLASSICAL, LEVEL, PRIMARY, TESTS, Settings, Simulation, Test

SELECTIONS = {"No selection": None, "Selection once": "lasso-once", "Selection repeated": "lasso"}
POOLED = "All together"
KEPT, EXCEEDED, CAUTIOUS, IMPOSSIBLE = "keeps its level", "too many", "cautious", "cannot be run"


def null_scenarios(n_patients: int = 100, n_markers: int = 10) -> dict[str, Settings]:
    """Give the settings of `simulate_cohort` for each way in which markers can add nothing."""
    base = {"n_patients": n_patients, "n_markers": n_markers, "clinical": ("age", "stage")}
    changes: dict[str, Settings] = {
        "Independent": {"correlation": 0},
        "Correlated": {"correlation": 0.6},
        "Track clinical risk": {"clinical_link": 0.7},
        # An odd shape does the most harm when the marker also tracks risk.
        "Skewed": {"clinical_link": 0.7, "marker_shape": "skewed"},
        "Binary": {"clinical_link": 0.7, "marker_shape": "binary"},
        "Heavy censoring": {"censoring": 0.75},
        "More markers than patients": {"n_patients": 50, "n_markers": 60},
    }
    return {name: {**base, **change} for name, change in changes.items()}


def null_tests() -> dict[str, Test]:
    """Give the c-index test by every selection and scheme, the primary test, and its cheap rivals."""
    tests: dict[str, Test] = {
        f"{words}, {scheme}": {"scheme": scheme, "selection": selection}
        for words, selection in SELECTIONS.items()
        for scheme in SCHEMES
    }
    return tests | {name: TESTS[name] for name in (PRIMARY, "Global score", "Likelihood", CLASSICAL)}


def judge_levels(simulation: Simulation) -> pd.DataFrame:
    """Add a `finding` to each false-positive rate, and to each test's rate in all scenarios together.

    A rate is "too many" if a one-sided exact binomial test puts it above 5%, with Bonferroni's correction
    for the number of rates. So if every test is sound, the chance that any is accused is at most 5%.
    "Cautious" is the same rule, downwards. `limit` is the highest rate that would have passed.
    """
    pvalues = simulation.pvalues
    pooled = pvalues.rename(lambda _: POOLED, level="scenario")
    rates = Simulation(pd.concat([pvalues, pooled])).rates()
    hits, total = rates["significant"], rates["cohorts"]
    bar = LEVEL / np.count_nonzero(total)
    passing = total.map(lambda n: np.count_nonzero(special.bdtrc(np.arange(n), n, LEVEL) > bar))
    faults = [total == 0, hits > passing, special.bdtr(hits, total, LEVEL) <= bar]
    return rates.assign(
        limit=passing / total, finding=np.select(faults, [IMPOSSIBLE, EXCEEDED, CAUTIOUS], KEPT)
    )
