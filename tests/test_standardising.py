import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

from markercheck.standardising import is_usable, standardise_both, z_scores


def test_z_scores_equal_pandas_across_blocks_with_gaps_at_the_mean():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(5, 2, (31, 3000))).mask(rng.random((31, 3000)) < 0.05)
    expected = ((table - table.mean()) / table.std()).fillna(0)
    assert_allclose(z_scores(table.to_numpy().T).T, expected, atol=1e-12)


def test_new_values_take_the_scale_of_the_known_ones():
    assert standardise_both(np.array([[1.0, 3, 5]]), np.array([[7.0, np.nan]]))[1].tolist() == [[2, 0]]


def test_constant_and_mostly_missing_rows_are_unusable():
    rows = np.array([[0.1] * 6, [1, 2, *[np.nan] * 4], [1, 2, 3, *[np.nan] * 3]])
    assert is_usable(rows).tolist() == [False, False, True]
