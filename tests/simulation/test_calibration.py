import numpy as np
import pandas as pd
from scipy import stats

import markercheck as mc
from markercheck import plots
from markercheck.simulation import calibration
from markercheck.simulation.runs import Simulation


def with_alarms(**counts):
    index = pd.MultiIndex.from_product([["a"], range(1000)], names=["scenario", "cohort"])
    pvalues = {test: np.where(np.arange(1000) < count, 0.05, 0.5) for test, count in counts.items()}
    return Simulation(pd.DataFrame(pvalues, index).assign(refused=np.nan))


def test_the_rule_is_a_binomial_test_that_allows_for_the_number_of_rates():
    # Three tests, in one scenario and pooled, make six rates; the refused test makes none.
    first = next(k for k in range(1000) if stats.binomtest(k, 1000, 0.05, "greater").pvalue <= 0.05 / 6)
    rates = calibration.judge_levels(with_alarms(over=first, edge=first - 1, low=20)).loc["a"]
    assert rates["finding"].tolist() == ["too many", "keeps its level", "cautious", "cannot be run"]
    assert rates["limit"]["edge"] == (first - 1) / 1000
    assert calibration.judge_levels(with_alarms(edge=first - 1))["finding"]["a", "edge"] == "too many"


def test_selecting_once_is_caught_and_every_other_cell_exists():
    scenarios, tests = calibration.null_scenarios(60, 6), calibration.null_tests()
    simulation = mc.simulate_tests(scenarios, tests, n_cohorts=12, n_shuffles=19, n_jobs=1)
    rates = calibration.judge_levels(simulation)
    assert rates["finding"][calibration.POOLED, "Selection once, columns"] == "too many"
    assert rates["finding"][calibration.POOLED, "Primary test"] == "keeps its level"
    absent = rates[rates["cohorts"] == 0].reset_index()
    assert set(absent["scenario"]) == {"More markers than patients"}
    assert not absent["test"].str.contains("once|repeated|Primary").any()

    drawn = plots.false_positives(rates).axes[1].lines[1].get_xdata()
    np.testing.assert_array_equal(drawn, rates["rate"].xs("Selection once, columns", level="test"))
    pvalues = simulation.pvalues.loc["Independent", "No selection, rows"]
    shares, levels = plots.pvalue_quantiles(simulation).axes[0].lines[0].get_data()
    np.testing.assert_allclose(shares, [(pvalues <= level).mean() for level in levels])
