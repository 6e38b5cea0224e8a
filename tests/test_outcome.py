import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import markercheck as mc
from markercheck.outcome import CompetingOutcome, Outcome, YesNoOutcome
from markercheck.survival.curves import cumulative_incidence
from markercheck.survival.discrimination import auc
from markercheck.survival.horizon import check_chances


def test_aalen_johansen_solved_by_hand():
    # A fifth have the event; a quarter of the rest die; after one censoring, half of those left have it.
    curve = cumulative_incidence([1, 2, 2, 3, 4], [1, 0, 0, 1, 0], [0, 1, 0, 0, 0])
    assert_allclose(curve["incidence"], [0.2, 0.2, 0.5, 0.5])
    assert curve["at_risk"].tolist() == [5, 4, 2, 1]


def test_the_cases_weigh_as_much_as_the_incidence_and_everyone_as_much_as_the_cohort():
    rng = np.random.default_rng(0)
    status = rng.integers(3, size=200)
    outcome = CompetingOutcome(rng.integers(1, 9, 200), status == 1, competing=status == 2)
    for horizon in (1, 4, 4.5, 8):
        cases, controls = outcome.weights(horizon)
        assert cases.mean() == pytest.approx(outcome.incidence()["incidence"].asof(horizon))
        assert (cases + controls).mean() == pytest.approx(1)


def test_a_horizon_at_which_everyone_left_is_censored_gives_the_weights_of_longer_follow_up():
    rng = np.random.default_rng(1)
    time, event = np.append(5, rng.exponential(5, 99)), np.append(True, rng.random(99) < 0.6)
    cut = Outcome(np.minimum(time, 5), event & (time <= 5))
    assert_allclose(cut.weights(5), Outcome(time, event).weights(5))
    with pytest.raises(mc.InputError, match="same unit"):
        cut.weights(5.01)
    with pytest.raises(mc.InputError, match="end of follow-up"):
        Outcome([1, 2, 3], [1, 0, 1]).weights(3)


def test_times_that_differ_in_the_last_digits_are_tied_at_the_roundest():
    time, event = [0.3 - 0.2, 0.1, 2015.1 - 2015, 0.100001, 0.7], [0, 1, 1, 1, 0]
    cohort = mc.Cohort(pd.DataFrame({"x": [1.0, 2, 3, 4, 0]}), np.array(time), np.array(event), ("x",), ())
    assert cohort.time.tolist() == [0.1, 0.1, 0.1, 0.100001, 0.7]
    assert mc.concordance(time, event, cohort.data["x"]).value == 5 / 7


def test_yes_no_folds_share_out_the_events():
    outcome = YesNoOutcome(np.arange(103) % 10 == 0)
    folds = outcome.folds(5, 0, (1,))
    assert np.ptp(np.bincount(folds)) == np.ptp(np.bincount(folds[outcome.event])) == 1
    assert not np.array_equal(folds, outcome.folds(5, 0, (2,)))


def test_yes_no_residuals_solved_by_hand():
    # By symmetry the first stratum's intercept is zero; the second's chance is its share of events.
    outcome = YesNoOutcome([1, 0, 1, 0, 0, 0], strata=list("aabbbb"))
    residuals, variances = outcome.residuals(np.array([1.0, -1, 3, 3, 3, 3]))
    chance = np.array([expit(1), expit(-1), *[0.25] * 4])
    assert_allclose(residuals, [outcome.event - chance] * 2)
    assert_allclose(variances, [chance * (1 - chance)] * 2)


def test_a_yes_no_outcome_is_checked_without_a_horizon():
    outcome, chance = YesNoOutcome([1, 0, 1, 0, 0]), np.array([0.9, 0.6, 0.6, 0.2, 0.1])
    assert_array_equal(outcome.weights(), [outcome.event, ~outcome.event])
    assert auc(outcome, chance, None).value == pytest.approx(5.5 / 6)
    check = check_chances(outcome, chance, None)
    assert check.brier == pytest.approx((0.01 + 0.36 + 0.16 + 0.04 + 0.01) / 5)
    assert check.net_benefit.loc[0.6, "model"] == pytest.approx(2 / 5 - 1 / 5 * 1.5)
    with pytest.raises(mc.InputError, match="no horizon"):
        outcome.check_horizon(5)
    with pytest.raises(mc.InputError, match="Every patient"):
        YesNoOutcome([1, 1]).check_horizon()
