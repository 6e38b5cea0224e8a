from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import markercheck as mc


def with_gaps(cohort):
    return replace(cohort, data=cohort.data.assign(m0=cohort.data.m0.mask(np.arange(len(cohort)) % 7 == 0)))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("ties", ["breslow", "efron"])
def test_each_fold_equals_a_separate_fit(make_cohort, ties, gaps):
    cohort = make_cohort(signal=0.7, strata=2)
    cohort = with_gaps(cohort) if gaps else cohort
    result = mc.cross_validate(cohort, folds=4, repeats=2, ties=ties)
    for row in result.by_fold.itertuples():
        out = result.assignments[row.repeat] == row.fold
        training, test = cohort.take(~out), cohort.take(out)
        means = training.data[["m0"]].mean()
        fit = mc.fit_cox(replace(training, data=training.data.fillna(means)), ties)
        held_out = mc.concordance(test.time, test.event, fit.predict(test), strata=test.strata)
        assert (row.training, row.test) == (fit.concordance, held_out.value)
        assert_allclose(result.coefficients[row.repeat, row.fold], fit.coefficients, atol=1e-7)
        assert_allclose(result.fold_risk(row.repeat, row.fold)[out], result.held_out_risk[row.repeat, out])
    assert result.corrected == pytest.approx(result.apparent - (result.training - result.test))


@pytest.mark.parametrize("refit", [False, True])
def test_held_out_patients_never_reach_imputation_or_selection(make_cohort, refit):
    cohort, folds = with_gaps(make_cohort(markers=12, signal=0.8)), np.arange(120) % 3
    out = folds == 0
    changed = replace(
        cohort,
        data=cohort.data.assign(m0=cohort.data.m0 + 5 * out, m1=cohort.data.m1 * (1 + 3 * out)),
        time=np.where(out, cohort.time[::-1], cohort.time),
        event=cohort.event ^ out,
    )
    ours, theirs = (
        mc.cross_validate(c, selection="lasso", refit=refit, folds=folds) for c in (cohort, changed)
    )
    assert_allclose(ours.coefficients[0, 0], theirs.coefficients[0, 0], atol=1e-6)
    assert not np.allclose(ours.coefficients[0, 1], theirs.coefficients[0, 1], atol=1e-2)


def test_singular_folds_are_counted_and_borrow_nothing(make_cohort):
    cohort = make_cohort()
    carrier = np.flatnonzero(cohort.event & (cohort.time > 10))[0]
    cohort = replace(cohort, data=cohort.data.assign(m3=(np.arange(120) == carrier) * 1.0))
    result = mc.cross_validate(cohort, repeats=3)
    assert (result.n_used, result.n_dropped) == (27, 3)
    assert (result.coefficients[np.arange(3), result.assignments[:, carrier], -1] == 0).all()


def test_selection_inside_folds_is_not_fooled_by_noise(make_cohort):
    noise = make_cohort(150, 400).select("molecular")
    assert abs(mc.cross_validate(noise, selection="lasso", repeats=3).test - 0.5) < 0.08


def test_workers_change_nothing(make_cohort):
    one, two = (mc.cross_validate(make_cohort(), selection="lasso", repeats=4, n_jobs=k) for k in (1, 2))
    assert one.by_fold.equals(two.by_fold)


def test_a_wide_folds_risks_hold_when_the_markers_come_before_the_record(make_cohort):
    cohort, folds = make_cohort(markers=310, signal=1.5), np.arange(120) % 3
    cohort = cohort.with_data(cohort.data.iloc[:, ::-1], set(cohort.clinical))
    validation = mc.cross_validate(cohort, selection="lasso", unpenalised="clinical", folds=folds, n_jobs=1)
    for fold in range(3):
        slow = cohort.design.matrix @ validation.coefficients[0, fold]
        assert np.ptp(validation.fold_risk(0, fold) - slow) < 1e-9


@pytest.mark.parametrize("vary", [False, True])
def test_the_penalty_folds_vary_between_repeats_only_if_asked(make_cohort, vary):
    twice = np.tile(np.arange(120) % 5, (2, 1))
    options = {"selection": "lasso", "refit": False, "vary_penalty_folds": vary}
    result = mc.cross_validate(make_cohort(signal=0.7), folds=twice, **options)
    assert np.array_equal(*result.coefficients) != vary


def test_folds_with_knots_of_their_own_equal_separate_fits():
    # In four of these folds, a fit that starts from the whole cohort's coefficients runs away.
    rng = np.random.default_rng(54)
    table = pd.DataFrame({"age": rng.normal(62, 10, 300).round(), "time": rng.exponential(size=300)})
    table["died"] = rng.random(300) < 0.2
    cohort = mc.sound_terms(mc.read_cohort(table, time="time", event="died", clinical=["age"]))
    result = mc.cross_validate(cohort, repeats=10)
    for repeat, fold in np.ndindex(10, 10):
        fit = mc.fit_cox(cohort.take(result.assignments[repeat] != fold))
        assert_allclose(result.coefficients[repeat, fold], fit.coefficients, atol=1e-4)
