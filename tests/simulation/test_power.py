import numpy as np
import pandas as pd
import pytest

import markercheck as mc
from markercheck.simulation.power import NO_SIGNAL, power_ratios, signal_scenarios
from markercheck.simulation.runs import Simulation


def test_the_ratio_and_its_interval_by_hand():
    # Both find 20 cohorts, the new test alone 25 and the old alone 5: 45 / 25, with variance 30 / (45 * 25).
    pairs = [(0.01, 0.01)] * 20 + [(0.01, 0.5)] * 25 + [(np.nan, 0.01)] * 5 + [(0.5, 0.5)] * 50
    index = pd.MultiIndex.from_product([["a"], range(100)], names=["scenario", "cohort"])
    ratios = power_ratios(Simulation(pd.DataFrame(pairs, index, ["new", "old"]).assign(blind=1.0)), "old")
    assert ratios.loc["a", "new"].tolist() == pytest.approx([1.8, 1.307, 2.479], abs=1e-3)
    assert ratios.loc["a", "old"].tolist() == [1, 1, 1]
    assert ratios.loc["a", "blind"].isna().all()


def test_every_shape_of_signal_has_the_stated_strength():
    for name, design in signal_scenarios(20_000, 5, hazard_ratio=1.5, correlation=0.5).items():
        cohort = mc.simulate_cohort(**design)
        markers = cohort.data[list(cohort.molecular)]
        combined = markers @ mc.fit_cox(cohort).coefficients[markers.columns]
        assert combined.std() == pytest.approx(0 if name == NO_SIGNAL else np.log(1.5), abs=0.035)
