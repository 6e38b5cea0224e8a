from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import markercheck as mc


def cox_c_index(cohort):
    return mc.fit_cox(cohort).concordance


def gain_in_cv_likelihood(cohort):
    profile = mc.lasso_select(cohort, unpenalised="clinical").profile.cv_likelihood
    return profile.max() - profile[0]


SLOW_WAYS = {
    ("concordance", None): cox_c_index,
    ("likelihood", None): lambda cohort: mc.fit_cox(cohort).log_likelihood,
    ("concordance", "lasso"): lambda cohort: cox_c_index(mc.lasso_select(cohort).cohort),
    ("cv-concordance", None): lambda cohort: mc.cross_validate(cohort, repeats=1).corrected,
    ("cv-concordance", "lasso"): lambda cohort: (
        mc.cross_validate(cohort, selection="lasso", repeats=1).corrected
    ),
    ("cv-likelihood", None): gain_in_cv_likelihood,
}


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("scheme", ["rows", "columns", "residuals"])
@pytest.mark.parametrize(("statistic", "selection"), SLOW_WAYS)
def test_null_equals_the_whole_analysis_repeated_on_each_shuffle(
    make_cohort, statistic, selection, scheme, gaps
):
    cohort, slow = make_cohort(signal=0.5, strata=2), SLOW_WAYS[statistic, selection]
    if gaps:
        cohort = replace(cohort, data=cohort.data.assign(m1=cohort.data.m1.mask(cohort.data.age > 70)))
    test = mc.shuffle_test(cohort, scheme=scheme, statistic=statistic, selection=selection, n_shuffles=8)
    expected = [slow(mc.shuffled(cohort, "molecular", scheme, index=index)) for index in range(8)]
    assert_allclose([test.statistic, *test.null_distribution], [slow(cohort), *expected], rtol=0, atol=1e-7)


@pytest.mark.parametrize("selection", [None, "lasso", "lasso-once"])
@pytest.mark.parametrize("scheme", ["rows", "columns", "residuals"])
@pytest.mark.parametrize("shuffle", ["all", "clinical", ["stage", "m2"]])
def test_users_function_sees_the_same_shuffles(make_cohort, shuffle, scheme, selection):
    options = {"scheme": scheme, "selection": selection, "n_shuffles": 6, "rng": 3}
    cohort = make_cohort(signal=0.5)
    built_in, own = (
        mc.shuffle_test(cohort, shuffle, statistic=s, **options) for s in ("concordance", cox_c_index)
    )
    assert_allclose(own.null_distribution, built_in.null_distribution, rtol=0, atol=1e-9)


def test_p_values_and_interval_follow_from_the_count(make_cohort):
    test = mc.shuffle_test(make_cohort(signal=0.2), n_shuffles=500)
    k = int((test.null_distribution >= test.statistic).sum())
    assert 0 < k < 500
    assert (test.pvalue, test.pvalue_as_published) == ((k + 1) / 501, k / 500)
    assert test.interval == pytest.approx(stats.binomtest(k, 500).proportion_ci())


def test_values_within_rounding_count_as_ties(make_cohort):
    test = mc.shuffle_test(make_cohort(), statistic=lambda c: sum(c.data.m0**2), scheme="rows", n_shuffles=40)
    assert np.ptp(test.null_distribution) > 0
    assert test.pvalue == 1


@pytest.mark.parametrize(
    "options",
    [{"n_shuffles": 4000}, {"statistic": "adaptive-score"}, {"selection": "lasso", "n_shuffles": 300}],
)
def test_one_seed_gives_one_answer_for_any_workers(make_cohort, options, monkeypatch):
    monkeypatch.delenv("MARKERCHECK_JOBS", raising=False)
    one, three, other = (
        mc.shuffle_test(make_cohort(), n_jobs=n_jobs, rng=rng, **options).null_distribution
        for n_jobs, rng in [(1, 5), (3, 5), (1, 6)]
    )
    assert np.array_equal(one, three)
    assert not np.array_equal(one, other)


def test_sequential_test_stops_at_the_hth_extreme_shuffle(make_cohort):
    cohort = make_cohort(signal=0.2)
    whole, stopped = (mc.shuffle_test(cohort, n_shuffles=2000, stop_after=h) for h in (None, 7))
    length = np.flatnonzero(whole.null_distribution >= whole.statistic)[6] + 1
    assert np.array_equal(stopped.null_distribution, whole.null_distribution[:length])
    assert stopped.pvalue == 7 / length
    assert mc.shuffle_test(make_cohort(signal=2), n_shuffles=99, stop_after=7).pvalue == 0.01


def test_selecting_once_is_fooled_by_noise_and_selecting_again_is_not(make_cohort):
    cohorts = [make_cohort(100, 20, seed=seed) for seed in range(100)]
    once, again = (
        [mc.shuffle_test(c, selection=selection, n_shuffles=19, stop_after=1) for c in cohorts]
        for selection in ("lasso-once", "lasso")
    )
    assert sum(test.pvalue <= 0.05 for test in once) > 20
    assert sum(test.pvalue <= 0.05 for test in again) <= 12
    assert (once[0].valid, again[0].valid) == (False, True)


def test_shuffles_with_a_diverging_coefficient_are_counted_and_kept(make_cohort):
    cohort = make_cohort(markers=1)
    cohort = replace(cohort, data=cohort.data.assign(m0=(np.arange(120) == 7) * 1.0))
    test = mc.shuffle_test(cohort, scheme="rows", n_shuffles=60)
    troubled = 0
    for index, value in enumerate(test.null_distribution):
        drawn = mc.shuffled(cohort, scheme="rows", index=index)
        fit = mc.fit_cox(drawn)
        troubled += bool(fit.diverged)
        assert value == fit.concordance
    assert test.n_troubled == troubled > 5


def test_shuffles_that_a_function_cannot_score_count_against_significance(make_cohort):
    cohort = make_cohort()
    test = mc.shuffle_test(
        cohort, statistic=lambda c: 1.0 if c.data.equals(cohort.data) else np.nan, n_shuffles=9
    )
    assert (test.pvalue, test.n_troubled) == (1, 9)


def test_primary_test_finds_one_marker_among_more_than_there_are_patients(make_cohort):
    assert mc.primary_test(make_cohort(100, 150, signal=1.2)).pvalue < 0.005


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheme": "row"}, "Did you mean 'rows'"),
        ({"selection": "Lasso"}, "Did you mean 'lasso'"),
        ({"statistic": "c"}, "Choose from"),
        ({"statistic": lambda cohort: [1, 2]}, "one number"),
        ({"statistic": "score", "selection": "lasso"}, "no selection"),
        ({"n_shuffles": 0}, "whole number"),
        ({"n_shuffles": 10**12}, "whole number"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"shuffle": []}, "nothing to shuffle"),
    ],
)
def test_bad_settings_name_their_cause(make_cohort, options, message):
    with pytest.raises(mc.InputError, match=message):
        mc.shuffle_test(make_cohort(), **options)
