import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit

import markercheck as mc
from markercheck.expression.metrics import Performance, binomial_test, exact_interval
from markercheck.multiplicity import holm

R = json.loads((Path(__file__).parents[1] / "reference" / "classification.json").read_text())


def performance(scores, truth):
    return Performance(pd.Series(scores, dtype=float), np.array(truth, dtype=bool), "R", "S")


@pytest.mark.parametrize("case", R["binomial"])
def test_exact_intervals_and_tests_equal_r(case):
    counts = case["successes"], case["trials"]
    assert exact_interval(*counts) == pytest.approx(case["interval"])
    assert binomial_test(*counts) == pytest.approx(case["p_half"])
    assert binomial_test(*counts, 2 / 3) == pytest.approx(case["p_two_thirds"])


def test_auc_and_delong_interval_equal_proc_on_tied_scores():
    roc = R["roc"]
    result = performance(roc["scores"], roc["truth"])
    margin = stats.norm.ppf(0.975) * np.sqrt(roc["variance"]) / (roc["auc"] * (1 - roc["auc"]))
    assert (result.auc, result.p_auc) == pytest.approx((roc["auc"], roc["p"]))
    assert result.auc_interval == pytest.approx(expit(logit(roc["auc"]) + np.array([-margin, margin])))


def test_a_perfect_auc_on_few_samples_is_not_certain():
    assert performance([3, 2, 1, 0, -1], [1, 1, 0, 0, 0]).auc_interval == pytest.approx((0.025**0.5, 1))


@pytest.mark.parametrize("swaps", [0, 1])
@pytest.mark.parametrize(("positives", "finding"), [(2, "not shown"), (5, "not shown"), (6, "yes")])
def test_a_near_perfect_ranking_claims_no_more_than_its_smaller_class_allows(positives, finding, swaps):
    scores, truth = np.arange(100.0), np.arange(100) >= 100 - positives
    scores[-positives] -= 1.5 * swaps
    result, backwards = performance(scores, truth), performance(-scores, truth)
    assert result.auc_interval[0] == pytest.approx(0.025 ** (1 / positives))
    assert (result.finding, backwards.finding) == (finding, finding.replace("yes", "no"))


def test_delong_alone_cannot_give_a_verdict():
    small = R["small"]
    result = performance(small["scores"], small["truth"])
    assert logit(result.auc) > 1.96 * np.sqrt(small["variance"]) / (result.auc * (1 - result.auc))
    assert result.p_auc == pytest.approx(small["p"])
    assert (result.auc_interval[0], result.finding) == (0.5, "not shown")


@pytest.mark.parametrize(("positives", "size"), [(2, 30), (6, 13)])
def test_the_finding_keeps_its_level_over_every_labelling(positives, size):
    samples = np.arange(size)
    found = [performance(samples, np.isin(samples, who)).finding for who in combinations(samples, positives)]
    assert found.count("yes") == found.count("no") <= 0.025 * len(found)


@pytest.mark.parametrize(("auc", "share"), [(0.65, 0.5), (0.7, 0.1)])
def test_the_size_for_an_auc_gives_its_power_in_simulation(auc, share):
    size, rng = mc.auc_validation_size(auc, share), np.random.default_rng(0)
    truth, gap = np.arange(size) < round(share * size), np.sqrt(2) * stats.norm.ppf(auc)
    found = [performance(rng.normal(gap * truth), truth).finding for _ in range(600)]
    assert found.count("yes") / 600 == pytest.approx(0.8, abs=0.06)


def test_holm_equals_r_and_skips_missing_values():
    corrected = holm(pd.Series([*R["holm"]["raw"], np.nan]))
    assert corrected.tolist() == pytest.approx([*R["holm"]["corrected"], np.nan], nan_ok=True)
    assert holm(pd.Series([np.nan])).isna().all()


def test_the_papers_platinum_counts():
    result = performance([1] * 10 + [-1] * 5 + [1] * 18 + [-1] * 12, [1] * 15 + [0] * 30)
    assert result.confusion.to_numpy().tolist() == [[10, 5], [18, 12]]
    assert result.calls["right"].tolist() == [10, 12, 10, 12, 22]
    assert result.calls["total"].tolist() == [15, 30, 28, 17, 45]
    ends = result.calls.loc["positive predictive value", ["lower", "upper"]]
    assert ends.tolist() == pytest.approx(stats.binomtest(10, 28).proportion_ci())
    assert (result.accuracy, result.sensitivity, result.specificity) == pytest.approx((22 / 45, 2 / 3, 0.4))
    assert (result.balanced_accuracy, result.majority_rate) == pytest.approx((8 / 15, 2 / 3))
    assert result.p_half == pytest.approx(stats.binomtest(22, 45, alternative="greater").pvalue)
    assert result.p_majority == pytest.approx(stats.binomtest(22, 45, 2 / 3, alternative="greater").pvalue)


@pytest.mark.parametrize(
    ("scores", "starred"), [([-1, -2, -3], True), ([1, 2, 3], False), ([1, -1, -1], False)]
)
def test_only_a_model_that_always_calls_the_majority_is_starred(scores, starred):
    assert performance(scores, [1, 0, 0]).calls_only_majority is starred


@pytest.mark.parametrize(("accuracy", "rate"), [(0.8, 0.5), (0.85, 2 / 3), (0.99, 0.9), (1.0, 0.5)])
def test_validation_size_equals_a_search_over_every_size(accuracy, rate):
    def power(n):
        right = np.arange(n + 1)
        return stats.binom.pmf(right, n, accuracy)[stats.binom.sf(right - 1, n, rate) <= 0.05].sum()

    assert mc.validation_size(accuracy, rate) == 1 + max(n for n in range(1, 200) if power(n) < 0.8)


def test_no_cohort_can_show_an_accuracy_that_is_no_better():
    assert mc.validation_size(0.6, 0.6) is None
    with pytest.raises(mc.InputError, match="between 0 and 1"):
        mc.validation_size(80, 0.6)
