import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import markercheck as mc
from markercheck.simulation.planning import size_for_power

ONE_MARKER = {"n_markers": 1, "n_informative": 1, "clinical": ["stage"], "censoring": 0.5}


def test_interpolation_recovers_the_textbook_size():
    # A z-test of an effect of 0.2 needs ((1.96 + 0.8416) / 0.2)² = 196.2 patients.
    sizes = np.array([50, 100, 400])
    assert size_for_power(pd.Series(norm.cdf(0.2 * sizes**0.5 - 1.96), sizes), 0.8) == 197


@pytest.mark.parametrize(
    ("powers", "expected"), [([0.8, 0.9, 1], 0), ([0.1, 0.5, 0.79], np.inf), ([0.85, 0.9, 0.7], np.inf)]
)
def test_no_size_is_claimed_outside_those_tried(powers, expected):
    assert size_for_power(pd.Series(powers, [100, 200, 400]), 0.8) == expected


def test_one_marker_needs_about_what_the_formula_says():
    plan = mc.plan_study([0.03], [100, 250, 600], design=ONE_MARKER, n_cohorts=120, n_shuffles=59, n_jobs=1)
    row = plan.needed.loc[0.03]
    assert row["fewest"] < row["patients"] < row["most"]
    events = (2.8016 / np.log(row["hazard_ratio"])) ** 2
    assert row["patients"] == pytest.approx(events / 0.5, rel=0.35)

    fresh = mc.simulate_cohort(50_000, **ONE_MARKER, signal=np.log(row["hazard_ratio"]), rng=9)
    gain = mc.fit_cox(fresh).concordance - mc.fit_cox(fresh.select("clinical")).concordance
    assert gain == pytest.approx(0.03, abs=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gains": [2]}, "must lie between"),
        ({"sizes": [100]}, "two sizes"),
        ({"power": 80}, "a power between"),
    ],
)
def test_impossible_plans_are_refused(options, message):
    with pytest.raises(mc.InputError, match=message):
        mc.plan_study(**{"gains": [0.02], "design": ONE_MARKER} | options)
