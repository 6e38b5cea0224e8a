import numpy as np
import pytest
from numpy.testing import assert_allclose

import markercheck as mc
from markercheck.shuffle import adjustment
from markercheck.shuffle.regression import best_case, new_directions

STARTS = np.array([0, 20, 45, 80])
GROUPS = np.eye(3).repeat(np.diff(STARTS), axis=1)


def left_by(known, rows):
    return rows - np.linalg.lstsq(known.T, rows.T)[0].T @ known


@pytest.mark.parametrize("count", [1, 6])
def test_the_best_case_is_just_above_least_squares_whatever_the_rows_repeat(count):
    rng = np.random.default_rng(0)
    old, new = rng.normal(size=(4, 80)), rng.normal(size=(count, 80))
    known = np.vstack([GROUPS, old])
    residuals = left_by(known, rng.normal(size=(3, 80)))
    rows = np.vstack([np.zeros(80), 1e4 * (old[0] + GROUPS[1]), 1e-3 * new + 1e-2, new.sum(axis=0) + old[2]])
    basis = new_directions(old, np.zeros((0, 80)), STARTS)
    found, explained = best_case(rows, residuals, basis, STARTS)
    assert found == count == len(new_directions(rows, basis, STARTS))
    expected = (residuals**2 - left_by(np.vstack([known, new]), residuals) ** 2).sum(axis=1)
    assert_allclose(explained, 1.02 * expected)


@pytest.mark.parametrize("name", ["Breast (GBSG): both receptors", "Older adults: creatinine"])
def test_passing_over_hopeless_patterns_changes_nothing(name, monkeypatch):
    # Fine splines of these records have directions that are almost too faint to count.
    cohort = mc.real_records("markers")[name].cohort
    quick = mc.adjust_for_record(cohort)
    monkeypatch.setattr(adjustment, "best_case", lambda rows, guides, *_: (1, np.full(len(guides), np.inf)))
    assert_allclose(quick.basis, mc.adjust_for_record(cohort).basis)
