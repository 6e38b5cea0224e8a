"""Simulation studies, beside the loops that one would write by hand."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np
import pandas as pd
from harness import Case
from lifelines import CoxPHFitter
from scipy import stats

import markercheck as mc
from markercheck.parallel import as_seed


def _cohorts(design: dict, count: int) -> Iterator[tuple[mc.Cohort, int]]:
    for number in range(count):
        generator = np.random.default_rng([0, crc32(b"null"), number])
        yield mc.simulate_cohort(**design, rng=generator), as_seed(generator)


def _lifelines_pvalue(cohort: mc.Cohort) -> float:
    def fit(model: mc.Cohort) -> float:
        frame = pd.DataFrame(model.design.matrix).rename(columns=str).assign(t=model.time, e=model.event)
        return CoxPHFitter().fit(frame, "t", "e").log_likelihood_

    return stats.chi2.sf(2 * (fit(cohort) - fit(cohort.select("clinical"))), len(cohort.molecular))


def _simulated(design: dict, test: dict | None, count: int, **options: int) -> np.ndarray:
    found = mc.simulate_tests({"null": design}, {"test": test}, n_cohorts=count, n_jobs=1, **options)
    return found.pvalues["test"].to_numpy()


def cases() -> Iterator[Case]:
    for patients in (100, 2000):
        design = {"n_patients": patients, "n_markers": 10, "clinical": ("age", "stage")}
        yield Case(
            f"Likelihood-ratio test in simulated cohorts of {patients:,}",
            "lifelines in a loop",
            lambda design=design: _simulated(design, None, 5),
            lambda design=design: [_lifelines_pvalue(cohort) for cohort, _ in _cohorts(design, 5)],
            # lifelines has only Efron's method for the few tied days.
            lambda ours, theirs: np.allclose(ours, theirs, atol=0.01),
            2,
        )
    yield Case(
        "False-positive rate of the shuffle test, 339 x 31",
        "our test in a loop, without stopping early",
        lambda: _simulated({}, {}, 40, n_shuffles=199),
        lambda: [
            mc.shuffle_test(c, n_shuffles=199, rng=seed, n_jobs=1).pvalue for c, seed in _cohorts({}, 40)
        ],
        lambda ours, theirs: np.array_equal(ours <= 0.05, np.array(theirs) <= 0.05),
        2,
    )
