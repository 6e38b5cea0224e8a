import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import markercheck as mc
from markercheck.survival.cox import likelihood_ratio_test


def small_cohort(time, event, x):
    return mc.Cohort(
        pd.DataFrame({"x": x}, dtype=float), np.array(time, float), np.array(event, bool), (), ("x",)
    )


def slow_likelihood(cohort, beta, ties):
    ratio = np.exp((cohort.design.matrix - cohort.design.matrix.mean(axis=0)) @ beta)
    strata = np.zeros(len(cohort)) if cohort.strata is None else cohort.strata
    total = 0.0
    for stratum, time in set(zip(strata[cohort.event], cohort.time[cohort.event], strict=True)):
        at_risk = ratio[(strata == stratum) & (cohort.time >= time)].sum()
        dying = ratio[(strata == stratum) & (cohort.time == time) & cohort.event]
        gone = np.arange(len(dying)) / len(dying) * (ties == "efron")
        total += np.log(dying / (at_risk - gone * dying.sum())).sum()
    return total


def test_three_patients_solved_by_hand():
    # L = r / (2r + 1) * 1 / (r + 1), whose logarithm is flat where 2r^2 = 1.
    fit = mc.fit_cox(small_cohort([1, 2, 3], [1, 1, 1], [1, 0, 1]))
    r = 2**-0.5
    assert fit.coefficients["x"] == pytest.approx(np.log(r))
    assert fit.log_likelihood == pytest.approx(np.log(r / (2 * r + 1) / (r + 1)))
    assert fit.standard_errors["x"] == pytest.approx((2 * r / (2 * r + 1) ** 2 + r / (r + 1) ** 2) ** -0.5)
    assert (fit.pairs.concordant, fit.pairs.discordant, fit.pairs.tied) == (1, 1, 1)


@pytest.mark.parametrize(("ties", "ratio"), [("breslow", 2), ("efron", 6**0.5)])
def test_one_tie_solved_by_hand(ties, ratio):
    # Breslow: L = r / (r + 2)^2. Efron: L = r / ((r + 2) (r + 3) / 2).
    fit = mc.fit_cox(small_cohort([1, 1, 2], [1, 1, 0], [1, 0, 0]), ties=ties)
    assert fit.hazard_ratios.hazard_ratio["x"] == pytest.approx(ratio)


@given(seed=st.integers(0, 999), markers=st.integers(1, 14), strata=st.integers(1, 3), efron=st.booleans())
def test_fit_is_the_maximum_of_the_slow_likelihood(make_cohort, seed, markers, strata, efron):
    cohort, ties = make_cohort(90, markers, strata=strata, seed=seed), "efron" if efron else "breslow"
    fit = mc.fit_cox(cohort, ties=ties)
    beta = fit.coefficients.to_numpy()
    nudge = 1e-2 * fit.standard_errors.to_numpy() * np.random.default_rng(seed).normal(size=len(beta))
    low, top, high = (slow_likelihood(cohort, beta + sign * nudge, ties) for sign in (-1, 0, 1))
    assert fit.log_likelihood == pytest.approx(top, abs=1e-9)
    assert high == pytest.approx(low, abs=1e-5)
    assert 2 * top - low - high == pytest.approx(nudge @ np.linalg.solve(fit.covariance, nudge), rel=1e-3)


@given(power=st.integers(-9, 9), shift=st.sampled_from([0, 1e3, 1e6]))
def test_units_and_row_order_change_nothing(make_cohort, power, shift):
    cohort = make_cohort(signal=0.5)
    data = cohort.data.assign(m0=(cohort.data.m0 + shift) * 10.0**power)
    rescaled = replace(cohort, data=data)
    fit, other = mc.fit_cox(cohort), mc.fit_cox(rescaled.take(np.arange(len(cohort))[::-1]))
    assert other.concordance == fit.concordance
    assert other.coefficients["m0"] * 10.0**power == pytest.approx(fit.coefficients["m0"])
    assert mc.lasso_select(rescaled).selected == mc.lasso_select(cohort).selected


def test_equal_patients_get_exactly_equal_risks(make_cohort):
    cohort = make_cohort(61, 9).take(np.tile(np.arange(61), 3))
    risk = mc.fit_cox(cohort).risk.reshape(3, 61)
    assert (risk == risk[0]).all()


def test_reference_level_without_events_names_the_other_levels(make_cohort):
    cohort = make_cohort()
    fit = mc.fit_cox(replace(cohort, event=cohort.event & (cohort.data.stage != "I").to_numpy()))
    assert fit.diverged == ("stage=II", "stage=III")
    assert "run to infinity" in repr(fit)


def test_perfect_predictor_ends_with_a_c_index_of_one():
    fit = mc.fit_cox(small_cohort(np.arange(1, 31), np.ones(30), -np.arange(30)))
    assert (fit.diverged, fit.concordance) == (("x",), 1.0)


def test_rare_strong_level_in_a_large_cohort_is_not_stranded(make_cohort):
    cohort = make_cohort(3000, 1, signal=1.5)
    early = np.flatnonzero(cohort.event & (cohort.time == 2))[:2]
    cohort = replace(cohort, data=cohort.data.assign(age=np.isin(np.arange(3000), early) * 1.0))
    fit = mc.fit_cox(cohort)
    nudge = np.array([0.01, 0, 0, 0])
    around = [slow_likelihood(cohort, fit.coefficients.to_numpy() + s * nudge, "breslow") for s in (-1, 1)]
    assert fit.diverged == ()
    assert max(around) < fit.log_likelihood


def test_no_variables_give_the_null_model(make_cohort):
    cohort = make_cohort().select([])
    fit = mc.fit_cox(cohort)
    assert fit.log_likelihood == pytest.approx(slow_likelihood(cohort, np.zeros(0), "breslow"))
    assert fit.concordance == mc.cross_validate(cohort, repeats=1).corrected == 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.assign(m1=0.1), "'m1' is constant"),
        (lambda data: data.assign(m2=data.m0), "'m2' duplicates or is a combination of 'm0'\\."),
        (lambda data: data.assign(m3=data.m0 - 2 * data.age), "'m3' .* of 'age', 'm0'\\."),
        (lambda data: data.assign(m1=np.inf), "'m1' holds an infinite"),
    ],
)
def test_singular_design_names_its_columns(make_cohort, change, message):
    cohort = make_cohort()
    with pytest.raises(mc.InputError, match=message):
        mc.fit_cox(replace(cohort, data=change(cohort.data)))


def test_other_bad_input_names_its_cause(make_cohort):
    cohort = make_cohort()
    with pytest.raises(mc.InputError, match="lasso_select"):
        mc.fit_cox(make_cohort(40, 60))
    with pytest.raises(mc.InputError, match="No patient had the event"):
        mc.fit_cox(replace(cohort, event=np.zeros(len(cohort), bool)))
    with pytest.raises(mc.InputError, match="Did you mean 'efron'"):
        mc.fit_cox(cohort, ties="effron")
    with pytest.raises(mc.InputError, match="not a DataFrame"):
        mc.fit_cox(cohort.data)


def test_prediction_matches_levels_and_columns_by_name(make_cohort):
    cohort = make_cohort(signal=1)
    fit = mc.fit_cox(cohort)
    stage = cohort.data.stage.cat.reorder_categories(["III", "I", "II"])
    other = replace(cohort, data=cohort.data.assign(stage=stage).iloc[:, ::-1])
    assert_allclose(fit.predict(other), fit.risk)
    single_level = mc.fit_cox(cohort.select_columns(["stage=III", "m0"]))
    assert_allclose(single_level.predict(other), single_level.risk)
    assert_allclose(fit.predict(replace(other, data=other.data.assign(stage=stage.map(str.lower)))), fit.risk)
    renamed = cohort.data.assign(stage=stage.cat.rename_categories({"II": "IIb"}))
    with pytest.raises(mc.InputError, match="never saw 'IIb'"):
        fit.predict(replace(cohort, data=renamed))


def test_likelihood_ratio_test_of_one_marker_solved_by_hand():
    test = likelihood_ratio_test(small_cohort([1, 1, 2], [1, 1, 0], [1, 0, 0]))
    assert (test.statistic, test.df) == (pytest.approx(2 * np.log(9 / 8)), 1)
    assert test.pvalue == pytest.approx(math.erfc(np.log(9 / 8) ** 0.5))
