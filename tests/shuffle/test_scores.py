import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import markercheck as mc


def squared_z_scores(cohort, columns):
    ratio = np.exp(mc.fit_cox(cohort.select("clinical")).risk)
    at_risk = (cohort.time[cohort.event, None] <= cohort.time) * ratio
    expected = (at_risk / at_risk.sum(axis=1, keepdims=True)).sum(axis=0)
    return ((cohort.event - expected) @ columns) ** 2 / (expected @ columns**2)


@pytest.mark.parametrize("scheme", ["rows", "columns"])
def test_score_is_the_mean_squared_z_score_of_each_shuffle(make_cohort, scheme):
    cohort = make_cohort(signal=0.5)
    test = mc.shuffle_test(cohort, statistic="score", scheme=scheme, n_shuffles=30)
    drawn = [cohort, *(mc.shuffled(cohort, scheme=scheme, index=index) for index in range(30))]
    slow = [
        squared_z_scores(one, stats.zscore(one.select("molecular").design.matrix)).mean() for one in drawn
    ]
    assert_allclose([test.statistic, *test.null_distribution], slow, rtol=1e-6)
