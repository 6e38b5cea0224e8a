"""The samples of real records on which the tests are tried."""

import numpy as np
import pandas as pd
import pytest

import markercheck as mc
from markercheck.simulation import real_records
from markercheck.simulation.runs import Simulation


@pytest.mark.parametrize("echo", real_records.ECHOES)
def test_a_sample_keeps_real_patients_whole(echo):
    row = real_records.listed("echoes").loc["Melanoma"]
    whole = real_records.installed_cohort(row["table"], row["clinical"])
    sample = real_records.echo_scenarios()[f"Melanoma: {echo}"](rng=np.random.default_rng(0))
    rows = whole.data.index.get_indexer(sample.data.index)
    assert len(set(rows)) == row["patients"]
    assert (sample.time == whole.time[rows]).all()
    assert (sample.data["thickness"] == whole.data["thickness"].iloc[rows]).all()
    assert sample.molecular
    assert 0 < mc.primary_test(sample, n_shuffles=19).pvalue <= 1


def test_rates_are_pooled_by_name():
    index = pd.MultiIndex.from_product([["a: x", "b: x", "a: y"], range(2)], names=["scenario", "cohort"])
    simulation = Simulation(pd.DataFrame({"test": [0.01, 0.5, 0.01, 0.01, 0.5, 0.5]}, index))
    assert list(real_records.pooled(simulation, lambda name: name[-1])["rate"]) == [0.75, 0]
