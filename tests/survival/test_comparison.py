"""The test that one frozen model ranks patients better than another."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm

from markercheck import Outcome, concordance
from markercheck.survival.comparison import _exchange, compare_risks

REFERENCE = Path(__file__).parents[1] / "reference"


def followed_until(events, log_hazard, rng):
    onset = rng.exponential(np.exp(-log_hazard))
    end = np.sort(onset)[events - 1]
    return np.minimum(onset, end), onset <= end


@pytest.mark.parametrize("design", ["plain", "stratified"])
def test_the_gain_and_its_standard_error_are_those_of_r(design):
    patients = json.loads((REFERENCE / "diagnostics.json").read_text())["patients"]
    r = json.loads((REFERENCE / "comparison.json").read_text())
    strata = np.array(patients["centre"]) if design == "stratified" else None
    outcome = Outcome(patients["time"], patients["event"], strata)
    gain = compare_risks(outcome, np.array(r["clinical"]), np.array(r["combined"]))
    assert (gain.value, gain.standard_error) == pytest.approx((r[design]["gain"], r[design]["error"]))


def test_the_variance_under_exchange_is_that_of_shuffled_patients():
    rng = np.random.default_rng(0)
    time, event = followed_until(30, np.zeros(200), rng)
    time, strata = np.ceil(50 * time), np.repeat([0, 1], [140, 60])
    old = rng.normal(size=200)
    new = old + rng.normal(size=200)
    gains = []
    for _ in range(1000):
        order = np.concatenate([rng.permutation(140), 140 + rng.permutation(60)])
        gains.append(np.diff([concordance(time, event, r[order], strata=strata).value for r in (old, new)]))
    assert _exchange(time, event, old, new, strata)[0] ** 0.5 == pytest.approx(np.std(gains), rel=0.06)


@pytest.mark.parametrize("marker", ["continuous", "rare and protective"])
@pytest.mark.parametrize("events", [1, 3, 10, 30])
def test_noise_is_seldom_significant_however_few_the_events(events, marker):
    rng, pvalues = np.random.default_rng(events), []
    for _ in range(300):
        stage = 1.0 * rng.integers(2, size=300)
        noise = rng.normal(size=300) / 100 if marker == "continuous" else (rng.random(300) < 0.05) / -2
        outcome = Outcome(*followed_until(events, stage, rng), strata=np.arange(300) % 2)
        pvalues.append(compare_risks(outcome, stage, stage + noise).pvalue)
    assert np.mean(np.array(pvalues) <= 0.05) <= 0.07


def test_a_large_cohort_gets_the_usual_test_and_interval():
    rng = np.random.default_rng(0)
    clinical, marker = rng.normal(size=(2, 3000))
    combined = 1.5 * clinical + 0.5 * marker
    gain = compare_risks(Outcome(*followed_until(500, combined, rng)), clinical, combined)
    assert norm.isf(gain.pvalue) == pytest.approx(gain.value / gain.standard_error, rel=0.04)
    assert np.diff(gain.interval)[0] == pytest.approx(2 * 1.96 * gain.standard_error, rel=0.02)


def test_the_interval_clears_zero_exactly_when_the_test_does():
    rng, sides = np.random.default_rng(0), set()
    for _ in range(300):
        clinical, marker = rng.normal(size=(2, 100))
        outcome = followed_until(rng.integers(1, 40), clinical + rng.normal() * marker, rng)
        gain = compare_risks(Outcome(*outcome), clinical, clinical + marker)
        sides.add(side := (gain.interval[0] > 0, gain.interval[1] < 0))
        assert side == (gain.pvalue < 0.025, gain.pvalue > 0.975)
    assert len(sides) == 3


def test_equal_rankings_gain_nothing():
    risk = np.arange(5.0)
    gain = compare_risks(Outcome(risk, np.ones(5)), risk, 2 * risk)
    assert (gain.value, gain.interval, gain.pvalue) == (0, (0, 0), 1)
