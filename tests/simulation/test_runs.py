from zlib import crc32

import numpy as np
import pandas as pd
import pytest

import markercheck as mc
from markercheck.parallel import as_seed

SMALL = {"n_patients": 40, "n_markers": 3, "clinical": ("age",)}
WIDE = SMALL | {"n_markers": 50}


def test_stopping_early_changes_no_decision_of_the_full_test():
    design = SMALL | {"signal": 0.3}
    found = mc.simulate_tests({"a": design}, {"c": {}}, n_cohorts=45, n_shuffles=59, rng=3, n_jobs=1)
    full = []
    for number in range(45):
        generator = np.random.default_rng([3, crc32(b"a"), number])
        cohort = mc.simulate_cohort(**design, rng=generator)
        full.append(mc.shuffle_test(cohort, n_shuffles=59, rng=as_seed(generator), n_jobs=1).pvalue)
    full, stopped = np.array(full), found.pvalues["c"].to_numpy()
    assert 5 < (full <= 0.05).sum() < 40
    np.testing.assert_array_equal(stopped <= 0.05, full <= 0.05)
    np.testing.assert_array_equal(stopped[full <= 0.05], full[full <= 0.05])


def test_a_cohort_depends_on_the_seed_but_not_on_the_workers_or_its_neighbours(monkeypatch):
    monkeypatch.delenv("MARKERCHECK_JOBS", raising=False)

    def run(scenarios, **options):
        return mc.simulate_tests(scenarios, {"lr": None, "c": {}}, n_shuffles=19, **options).pvalues

    alone = run({"a": SMALL}, n_cohorts=12, n_jobs=1)
    together = run({"b": SMALL, "a": SMALL}, n_cohorts=25, n_jobs=2)
    pd.testing.assert_frame_equal(alone.loc["a"], together.loc["a"].iloc[:12])
    assert together["lr"].nunique() == 50
    assert not set(run({"a": SMALL}, n_cohorts=12, n_jobs=1, rng=1)["lr"]) & set(alone["lr"])


def test_the_likelihood_ratio_test_may_be_named_or_given_as_none():
    tests = {"named": mc.likelihood_ratio_test, "none": None}
    pvalues = mc.simulate_tests({"a": SMALL}, tests, n_cohorts=3, n_jobs=1).pvalues
    assert pvalues["named"].equals(pvalues["none"])


def test_a_test_that_cannot_exist_in_one_scenario_has_no_rate_there():
    found = mc.simulate_tests({"small": SMALL, "wide": WIDE}, {"c": {}}, n_cohorts=3, n_jobs=1)
    assert found.rates()["cohorts"].tolist() == [3, 0]
    assert found.rates()["rate"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("scenario", "test", "options", "message"),
    [
        (SMALL, {}, {"n_shuffles": 100}, "no p-value is exactly 0.05"),
        (SMALL, {"scheme": "row"}, {}, "Did you mean 'rows'"),
        (WIDE, {}, {}, "none of the cohorts.*too many"),
        (SMALL | {"correlation": 2}, {}, {}, "correlation must be"),
    ],
)
def test_bad_settings_are_named(scenario, test, options, message):
    with pytest.raises(mc.InputError, match=message):
        mc.simulate_tests({"a": scenario}, {"t": test}, n_cohorts=2, n_jobs=1, **options)
