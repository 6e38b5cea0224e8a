import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import markercheck as mc


def test_tie_rules_on_five_patients_counted_by_hand():
    # Each event at time 2 is compared with the censoring at 2 and with time 5, but not with the other.
    result = mc.concordance([1, 2, 2, 2, 5], [0, 1, 1, 0, 1], [9, 3, 1, 2, 1])
    assert (result.concordant, result.discordant, result.tied, result.value) == (2, 1, 1, 0.625)


@given(
    seed=st.integers(0, 999),
    n=st.sampled_from([30, 200, 1600]),
    strata=st.integers(1, 2),
    digits=st.sampled_from([0, 1, 9]),
    horizon=st.sampled_from([None, 15]),
)
def test_counts_and_influence_equal_a_table_of_all_pairs(seed, n, strata, digits, horizon):
    rng = np.random.default_rng(seed)
    time, event, centre = rng.integers(1, 25, n), rng.random(n) < 0.7, rng.integers(strata, size=n)
    risk = rng.normal(size=n).round(digits)
    first = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    pairs = first & (event & (time <= (horizon or 99)))[:, None] & (centre[:, None] == centre)
    credit = (np.sign(risk[:, None] - risk) + 1) / 2
    value = credit[pairs].mean()
    excess = (credit - value) * pairs / pairs.sum()
    result = mc.concordance(time, event, risk, strata=centre, horizon=horizon)
    assert [result.discordant, result.tied, result.concordant] == [
        (credit[pairs] == c).sum() for c in (0, 0.5, 1)
    ]
    assert_allclose(result.influence, excess.sum(axis=0) + excess.sum(axis=1), atol=1e-12)


@pytest.mark.parametrize(
    ("time", "event", "risk", "message"),
    [
        ([1, 2], [1, 0], [1], "one value for each patient"),
        ([1, 2], [1, 2], [1, 2], "must be 1 or True"),
        ([1, 2], [1, 0], [1, np.nan], "missing"),
        ([1, 2], [0, 0], [1, 2], "no event"),
        ([1, 2], [0, 1], [1, 2], "No two patients"),
    ],
)
def test_bad_input_names_its_cause(time, event, risk, message):
    with pytest.raises(mc.InputError, match=message):
        mc.concordance(time, event, risk)


@pytest.mark.parametrize("n", [2, 12, 13, 144, 145, 1729])
@pytest.mark.parametrize("shape", ["skewed", "infinite", "constant", "tiny"])
def test_risks_that_crowd_together_are_still_ranked(n, shape):
    noise = np.random.default_rng(n).normal(size=n)
    risk = {
        "skewed": np.exp(30 * noise),
        "infinite": np.where(abs(noise) > 1.5, noise * np.inf, noise),
        "constant": np.ones(n),
        "tiny": noise * 1e-310,
    }[shape]
    first, second = (risk[rows] for rows in np.triu_indices(n, 1))
    result = mc.concordance(np.arange(n), np.ones(n), risk)
    assert (result.concordant, result.tied) == ((first > second).sum(), (first == second).sum())
