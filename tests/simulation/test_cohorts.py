"""The simulator's settings mean what they say."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import markercheck as mc


def test_the_default_design_is_verleyens_and_is_labelled():
    cohort = mc.simulate_cohort()
    assert (len(cohort), cohort.column_mask("clinical").sum(), len(cohort.molecular)) == (339, 11, 20)
    assert "simulated" in cohort.name
    assert "Simulated" in cohort.description


def test_a_seed_fixes_the_patients_and_the_table_holds_both_outcomes():
    table = mc.simulate_table(rng=3)
    assert table.equals(mc.simulate_table(rng=3))
    assert not table.equals(mc.simulate_table(rng=4))
    assert (table["pfs_days"] <= table["os_days"]).all()
    assert (table["pfs_event"] >= table["os_event"]).all()
    direct = mc.simulate_cohort(outcome="os", rng=3)
    read = mc.read_cohort(
        table, time="os_days", event="os_event", clinical=direct.clinical, molecular="marker*"
    )
    assert np.array_equal(read.design.matrix, direct.design.matrix)
    assert np.array_equal(read.time, direct.time)


@pytest.mark.parametrize(("outcome", "opposed"), [("pfs", False), ("os", True)])
def test_signal_is_a_log_hazard_ratio_and_the_clinical_link_adds_none(outcome, opposed):
    cohort = mc.simulate_cohort(20_000, 3, outcome=outcome, signal=0.4, opposed=opposed, clinical_link=0.6)
    coefficients = mc.fit_cox(cohort).coefficients
    assert coefficients[list(cohort.molecular)].tolist() == pytest.approx(
        [0.4, -0.4 if opposed else 0.4, 0], abs=0.05
    )
    assert coefficients["stage=IV"] == pytest.approx(1.6, abs=0.2)


def test_correlation_link_shape_and_censoring():
    def data(**settings):
        return mc.simulate_cohort(20_000, 2, clinical=["age"], **settings).data

    assert data(correlation=0.7).corr().loc["marker_01"].tolist() == pytest.approx([0, 1, 0.7], abs=0.03)
    assert data(clinical_link=0.5).corr().loc["age", "marker_02"] == pytest.approx(0.5, abs=0.03)
    assert data(marker_shape="skewed")["marker_01"].skew() > 3
    assert data(marker_shape="binary")["marker_01"].value_counts().to_dict() == {0: 14_000, 1: 6_000}
    assert mc.simulate_cohort(200, censoring=0.8).n_events == 40


@given(st.integers(20, 60), st.integers(0, 10**6), st.sampled_from([None, 0.0, 0.95]))
def test_small_cohorts_are_never_singular(n, seed, censoring):
    cohort = mc.simulate_cohort(n, 2, censoring=censoring, rng=seed)
    matrix = cohort.design.matrix
    assert np.linalg.matrix_rank(matrix - matrix.mean(axis=0)) == matrix.shape[1]
    assert cohort.n_events > 0


@pytest.mark.parametrize(
    "settings",
    [{"correlation": 1}, {"censoring": 1}, {"clinical": ["grade"]}, {"n_patients": 5}, {"signal": np.nan}],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(mc.InputError):
        mc.simulate_cohort(**settings)
