import numpy as np
import pandas as pd
import pytest
from scipy import stats

import markercheck as mc
from markercheck.compendium.wording.simulation import as_grid


def simulation_of(scenarios, **pvalues):
    table = pd.DataFrame(pvalues)
    cohorts = [scenarios, range(len(table) // len(scenarios))]
    return mc.Simulation(table.set_axis(pd.MultiIndex.from_product(cohorts, names=["scenario", "cohort"])))


def with_alarms(**counts):
    pvalues = {test: np.where(np.arange(1000) < count, 0.05, 0.5) for test, count in counts.items()}
    return simulation_of(["a"], **pvalues, refused=np.nan)


def test_rates_include_the_level_itself_and_leave_out_refusals():
    row = simulation_of(["a"], t=[2 / 40, 0.051, np.nan, 0.01, 1]).rates().loc["a", "t"]
    assert row.tolist() == pytest.approx([2, 4, 0.5, *stats.binomtest(2, 4).proportion_ci()])


def test_intervals_reach_the_ends_and_a_refused_test_has_none():
    rates = with_alarms(never=0, always=1000).rates().loc["a", ["lower", "upper"]]
    edge = 0.025 ** (1 / 1000)
    np.testing.assert_allclose(rates, [[0, 1 - edge], [edge, 1], [np.nan, np.nan]])


def test_rates_are_pooled_by_name():
    simulation = simulation_of(["a: x", "b: x", "a: y"], test=[0.01, 0.5, 0.01, 0.01, 0.5, 0.5])
    assert list(simulation.pooled(lambda name: name[-1]).rates()["rate"]) == [0.75, 0]
    assert list(simulation.pooled().rates()["rate"]) == [0.5]


def test_the_rule_is_a_binomial_test_that_allows_for_the_number_of_rates():
    # Three tests, in one scenario and pooled, make six rates; the refused test makes none.
    first = next(k for k in range(1000) if stats.binomtest(k, 1000, 0.05, "greater").pvalue <= 0.05 / 6)
    rates = with_alarms(over=first, edge=first - 1, low=20).judge_levels().loc["a"]
    assert rates["finding"].tolist() == ["too many", "keeps its level", "cautious", "cannot be run"]
    assert rates["limit"]["edge"] == (first - 1) / 1000
    assert with_alarms(edge=first - 1).judge_levels()["finding"]["a", "edge"] == "too many"


def test_the_ratio_and_its_interval_by_hand():
    # Both find 20 cohorts, the new test alone 25 and the old alone 5: 45 / 25, with variance 30 / (45 * 25).
    new, old = np.repeat([(0.01, 0.01), (0.01, 0.5), (np.nan, 0.01), (0.5, 0.5)], [20, 25, 5, 50], axis=0).T
    ratios = simulation_of(["a"], new=new, old=old, blind=1.0).power_ratios("old")
    assert ratios.loc["a", "new"].tolist() == pytest.approx([1.8, 1.307, 2.479], abs=1e-3)
    assert ratios.loc["a", "old"].tolist() == [1, 1, 1]
    assert ratios.loc["a", "blind"].isna().all()


def test_the_grid_keeps_each_value_with_its_labels_and_in_their_order():
    index = pd.MultiIndex.from_product([["z", "a"], ["y", "b", "m"]], names=["scenario", "test"])
    grid = as_grid(pd.Series([scenario + test for scenario, test in index], index))
    assert grid.to_numpy().tolist() == [["zy", "ay"], ["zb", "ab"], ["zm", "am"]]
    assert (list(grid.index), list(grid.columns)) == (["y", "b", "m"], ["z", "a"])
