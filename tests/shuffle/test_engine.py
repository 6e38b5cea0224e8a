from dataclasses import dataclass, field

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from markercheck.shuffle.engine import compare_with_null, monte_carlo

NULL = np.random.default_rng(0).random(5000)


@dataclass
class Lookup:
    """A scorer that reads its values from NULL, and notes each run that it is asked for."""

    actual: float
    seconds: float
    block: int = 1
    runs: list = field(default_factory=list)
    workers = "threads"

    def __call__(self, indices):
        if indices.start < 0:
            return np.array([self.actual]), np.array([False])
        self.runs.append(indices)
        return NULL[indices], NULL[indices] < 0.1

    def test(self, n_shuffles, stop_after=None):
        return monte_carlo(self, ("lookup", "rows", None), n_shuffles, stop_after, 1, None)


def test_the_p_value_counts_ties_failures_and_the_actual_value():
    assert compare_with_null(0.7, np.array([0.5, 0.7, 0.9, 0.6]), "AUC", "labels").pvalue == 3 / 5
    assert compare_with_null(0.7, np.array([0.5, np.nan, 0.6]), "AUC", "labels").pvalue == 2 / 4
    assert np.isnan(compare_with_null(np.nan, np.array([0.5]), "AUC", "labels").pvalue)


@pytest.mark.parametrize("stop_after", [None, 1, 7, 6000])
@pytest.mark.parametrize("block", [1, 64])
@pytest.mark.parametrize("seconds", [1e-7, 1e-4, 10])
@pytest.mark.parametrize("actual", [0, 0.5, 0.99, 2])
def test_any_batching_gives_the_test_of_one_shuffle_at_a_time(actual, seconds, block, stop_after):
    expected, reached = [], 0
    while len(expected) < 999 and reached != stop_after:
        expected.append(NULL[len(expected)])
        reached += expected[-1] >= actual
    scorer = Lookup(actual, seconds, block)
    test = scorer.test(999, stop_after)
    assert_array_equal(test.null_distribution, expected)
    assert (test.n_extreme, test.stopped_early) == (reached, reached == stop_after)
    assert test.n_troubled == sum(value < 0.1 for value in expected)
    assert all(run.start % block == 0 for run in scorer.runs)


def test_batches_follow_the_stated_cost():
    quick, slow = Lookup(2, 1e-6), Lookup(2, 1)
    quick.test(5000), slow.test(5000)
    assert (len(quick.runs), len(slow.runs)) == (1, 5000)


def test_stopping_early_takes_few_rounds_and_wastes_few_shuffles():
    scorers = [Lookup(actual, 3e-4) for actual in np.linspace(0, 1, 200)]
    kept = sum(scorer.test(99, stop_after=5).n_shuffles for scorer in scorers)
    runs = [run for scorer in scorers for run in scorer.runs]
    assert sum(map(len, runs)) < 1.15 * kept
    assert len(runs) < 6 * len(scorers)
