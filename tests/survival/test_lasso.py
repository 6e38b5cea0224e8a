from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize

import markercheck as mc


def slow_slopes(cohort, beta):
    """The Breslow score of each standardised column."""
    x = cohort.design.matrix - cohort.design.matrix.mean(axis=0)
    at_risk = (cohort.time[cohort.event, None] <= cohort.time) * np.exp(x @ beta)
    means = at_risk @ x / at_risk.sum(axis=1, keepdims=True)
    return (x[cohort.event] - means).sum(axis=0) / x.std(axis=0)


@given(
    seed=st.integers(0, 999), markers=st.sampled_from([3, 25, 300]), free=st.booleans(), binary=st.booleans()
)
def test_chosen_model_meets_the_optimality_conditions(make_cohort, seed, markers, free, binary):
    cohort = make_cohort(80, markers, signal=0.8, seed=seed)
    if binary:
        rare = cohort.data[list(cohort.molecular)].rank() > 77
        cohort = replace(cohort, data=cohort.data.assign(**(rare * 1.0)))
    chosen = mc.lasso_select(cohort, unpenalised="clinical" if free else (), rng=seed)
    beta = chosen.coefficients.to_numpy()
    bound = chosen.penalty * ~(cohort.column_mask("clinical") & free)
    slopes = slow_slopes(cohort, beta)
    assert np.abs(slopes - bound * np.sign(beta))[beta != 0].max(initial=0) < 1e-4
    assert (np.abs(slopes) <= bound + 1e-4).all()


def slow_likelihood(beta, x, time, event):
    """The Breslow log partial likelihood and its slope."""
    at_risk = (time[event, None] <= time) * np.exp(x @ beta)
    totals = at_risk.sum(axis=1)
    return (x[event] @ beta - np.log(totals)).sum(), (x[event] - at_risk @ x / totals[:, None]).sum(axis=0)


def slow_lasso(penalties, *patients):
    """Hand the LASSO to a general optimiser, with each coefficient as a difference of two positive parts."""

    def loss(parts):
        value, slope = slow_likelihood(np.subtract(*np.split(parts, 2)), *patients)
        return np.tile(penalties, 2) @ parts - value, np.concatenate([penalties - slope, penalties + slope])

    start = np.zeros(2 * len(penalties))
    found = optimize.minimize(loss, start, jac=True, bounds=optimize.Bounds(0), tol=1e-12)
    return np.subtract(*np.split(found.x, 2))


@pytest.mark.parametrize(("n_folds", "unpenalised"), [(11, ()), (12, ()), (20, "clinical"), (60, ())])
def test_any_number_of_folds_gives_the_profile_of_one_fit_at_a_time(make_cohort, n_folds, unpenalised):
    cohort, folds = make_cohort(60, 8, signal=1), np.arange(60) % n_folds
    chosen = mc.lasso_select(cohort, unpenalised=unpenalised, folds=folds)
    matrix, penalised = cohort.design.matrix, ~cohort.column_mask(unpenalised)
    everyone = (matrix - matrix.mean(axis=0)) / matrix.std(axis=0), cohort.time, cohort.event
    best = chosen.profile.cv_likelihood.idxmax()
    assert 0 < best < len(chosen.profile) - 1
    for step in chosen.profile.iloc[[0, best, -1]].itertuples():
        expected = 0
        for fold in range(n_folds):
            training = [values[folds != fold] for values in everyone]
            beta = slow_lasso(step.penalty * penalised, *training)
            expected += slow_likelihood(beta, *everyone)[0] - slow_likelihood(beta, *training)[0]
        assert step.cv_likelihood == pytest.approx(expected, abs=0.01 if n_folds > 11 else 0.2)
        assert step.n_selected == np.count_nonzero(slow_lasso(step.penalty * penalised, *everyone)[penalised])
    assert chosen.penalty == chosen.profile.penalty[best]
    expected = slow_lasso(chosen.penalty * penalised, *everyone) / matrix.std(axis=0)
    assert_allclose(chosen.coefficients, expected, atol=1e-4)


@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_leave_one_out_is_the_same_however_the_folds_are_dealt(make_cohort, ties):
    cohort = make_cohort(60, 100, signal=1.5, strata=2)
    cohort = replace(cohort, time=np.ceil(10 * cohort.time / cohort.time.mean()))
    one, other = (mc.lasso_select(cohort, folds=60, ties=ties, rng=rng) for rng in (0, 1))
    assert_allclose(one.profile.cv_likelihood, other.profile.cv_likelihood, atol=0.01)
    assert_allclose(one.coefficients, other.coefficients, atol=1e-6)
    assert mc.lasso_select(cohort.select("clinical"), unpenalised="clinical", folds=60).penalty == 0


@pytest.mark.parametrize("seed", [0, 6, 14, 15, 28])
def test_a_penalty_that_lets_the_model_fit_perfectly_is_solved_or_refused(seed):
    cohort = mc.simulate_cohort(50, 60, clinical=["age", "stage"], rng=seed)
    for penalty in (0.1, 0.03):
        with suppress(mc.InputError) if seed else nullcontext():
            beta = mc.lasso_select(cohort, penalty).coefficients.to_numpy()
            assert np.abs(slow_slopes(cohort, beta)).max() < 1.01 * penalty


@pytest.mark.parametrize("unpenalised", [["age"], ["age", "m0"]])
def test_shuffles_share_the_unpenalised_fit_only_if_they_leave_its_columns_alone(make_cohort, unpenalised):
    cohort = make_cohort(signal=1)
    test = mc.shuffle_test(cohort, statistic="cv-likelihood", unpenalised=unpenalised, n_shuffles=6, n_jobs=1)
    fits = (mc.lasso_select(mc.shuffled(cohort, index=k), unpenalised=unpenalised) for k in range(6))
    expected = [fit.profile.cv_likelihood.max() - fit.profile.cv_likelihood[0] for fit in fits]
    assert_allclose(test.null_distribution, expected, atol=1e-6)


def test_no_penalty_is_the_plain_fit(make_cohort):
    cohort = make_cohort()
    assert np.allclose(
        mc.lasso_select(cohort, 0, ties="efron").coefficients, mc.fit_cox(cohort, "efron").coefficients
    )


def test_selecting_nothing_is_said(make_cohort):
    chosen = mc.lasso_select(make_cohort(), 1000)
    assert chosen.selected == ()
    assert "No penalised column" in repr(chosen)
    assert mc.fit_cox(chosen.cohort).concordance == 0.5


def test_best_penalty_at_the_edge_is_said(make_cohort):
    cohort = make_cohort(40, 1).select("molecular")
    order = np.arange(40.0)
    perfect = replace(cohort, data=cohort.data.assign(m0=order < 20), time=order + 1, event=order < 20)
    chosen = mc.lasso_select(perfect)
    assert chosen.at_edge
    assert "edge" in chosen.note


def test_search_reaches_a_contrast_hidden_between_two_twin_markers(make_cohort):
    # Neither twin predicts alone, so the profile first falls, as noise enters, and only then rises.
    cohort = make_cohort(300, 40, signal=1.5).select("molecular")
    common, hidden = np.random.default_rng(1).normal(size=300), cohort.data.m0 / 80
    chosen = mc.lasso_select(replace(cohort, data=cohort.data.assign(m0=common + hidden, m1=common - hidden)))
    profile = chosen.profile.cv_likelihood
    assert profile[: profile.idxmax()].min() < profile[0] - 8
    assert {"m0", "m1"} <= set(chosen.selected)


def test_constant_and_duplicated_markers_do_no_harm(make_cohort):
    cohort = make_cohort(signal=1)
    plain = mc.lasso_select(cohort.select(["age", "stage", "m0", "m1"]))
    padded = mc.lasso_select(replace(cohort, data=cohort.data.assign(m2=3.3, m3=cohort.data.m0)))
    assert padded.coefficients["m2"] == 0
    assert padded.coefficients[["m0", "m3"]].sum() == pytest.approx(plain.coefficients["m0"])
    assert mc.fit_cox(padded.cohort).concordance == mc.fit_cox(plain.cohort).concordance


@pytest.mark.parametrize(
    "options",
    [{"penalty": -1}, {"penalty": "5"}, {"folds": 1}, {"folds": 121}, {"folds": [0, 1]}, {"rng": -1}],
)
def test_bad_settings_are_refused(make_cohort, options):
    with pytest.raises(mc.InputError, match="must be"):
        mc.lasso_select(make_cohort(), **options)


def test_thousands_of_markers_that_share_a_factor_do_not_cut_the_search_short():
    cohort = mc.simulate_cohort(100, 5000, signal=0.9, outcome="os", rng=1).select("molecular")
    chosen = mc.lasso_select(cohort)
    profile = chosen.profile.cv_likelihood
    assert chosen.note == ""
    assert profile.iloc[-1] < profile.max() - 4
    assert (np.abs(slow_slopes(cohort, chosen.coefficients.to_numpy())) <= chosen.penalty + 1e-4).all()
