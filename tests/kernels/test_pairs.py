"""Sets both ways of counting pairs beside the table of all pairs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from markercheck._kernels.pairs import count_pairs, new_tally


@pytest.mark.parametrize("n", [1, 120, 121, 128, 129, 1800])
@pytest.mark.parametrize("decimals", [-3, 0, 9])
def test_weights_are_summed_within_reach_and_stratum(n, decimals):
    rng = np.random.default_rng(n)
    risk = rng.standard_cauchy(2 * n).round(decimals)
    weight = rng.random(2 * n) * (rng.random(2 * n) < 0.8)
    reach = np.sort(rng.integers(n + 1, size=(2, n))).ravel() * (rng.random(2 * n) < 0.8)
    tally = new_tally(2 * n)
    count_pairs(risk, weight, reach, np.array([0, n, 2 * n]), tally)

    stratum, place = np.divmod(np.arange(2 * n), n)
    seen = (stratum[:, None] == stratum) & (place < reach[:, None])
    assert_allclose(tally.among, seen @ weight)
    assert_allclose(tally.below, (seen & (risk < risk[:, None])) @ weight)
    assert_allclose(tally.equal, (seen & (risk == risk[:, None])) @ weight)
