"""Least squares on rows of values, for patients who are sorted into groups that begin at `starts`."""

import numpy as np
from scipy.linalg import lapack

from ..errors import InputError

_FILLINGS = 40
_FAINTEST = 1e-10  # The least share of a row's sum of squares that counts as a new direction.


def squares(rows: np.ndarray) -> np.ndarray:
    """Give each row's sum of squares."""
    return np.einsum("ji,ji->j", rows, rows)


def group_means(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Give each patient the mean of their group."""
    sizes = starts[1:] - starts[:-1]
    return (np.add.reduceat(values, starts[:-1], axis=1) / sizes).repeat(sizes, axis=1)


def new_directions(rows: np.ndarray, basis: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Give orthonormal rows for what these rows hold beyond the groups and an orthonormal basis."""
    lengths = np.sqrt(squares(rows)) + 1e-100
    left = rows - group_means(rows, starts)
    left -= left @ basis.T @ basis
    strengths, directions = np.linalg.eigh(left @ left.T / lengths / lengths[:, None])
    kept = strengths > _FAINTEST
    return (directions[:, kept] / np.sqrt(strengths[kept])).T / lengths @ left


def best_case(
    rows: np.ndarray, residuals: np.ndarray, basis: np.ndarray, starts: np.ndarray
) -> tuple[int, np.ndarray]:
    """Give the fewest `new_directions` that rows may hold, and the most they may explain of each residual.

    Cross-products and a pivoted Cholesky factor tell this in a fraction of the time that finding them takes.
    """
    by_group = np.add.reduceat(rows, starts[:-1], axis=1) / np.sqrt(starts[1:] - starts[:-1])
    products, known = rows @ rows.T, np.concatenate([by_group, rows @ basis.T], axis=1)
    lengths = np.sqrt(products.diagonal()[:, None]) + 1e-100
    products = (products - known @ known.T) / lengths / lengths.T
    factor, order, count, _ = lapack.dpstrf(products, _FAINTEST / 10)
    if not count:
        return 0, np.zeros(len(residuals))
    matches = (rows @ residuals.T / lengths)[order[:count] - 1]
    explained = squares(lapack.dtrtrs(factor[:count, :count], matches, trans=1)[0].T)
    # Pivots and eigenvalues draw the line among faint directions differently, so both figures leave room.
    clear = int(np.count_nonzero(factor.diagonal()[:count] ** 2 > _FAINTEST * len(rows)))
    return max(clear, 1), 1.02 * explained


def fitted_values(values: np.ndarray, basis: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Regress each row of `values`, where it is known, on the groups and the basis."""
    if len(basis) > (values.shape[1] - len(starts) + 1) / 2:
        raise InputError(
            f"{len(basis):,} unshuffled columns are too many for {values.shape[1]:,} patients, so the "
            "markers' residuals cannot be estimated. Use fewer clinical variables, or fewer strata."
        )

    def fit(filled: np.ndarray) -> np.ndarray:
        return group_means(filled, starts) + filled @ basis.T @ basis

    gaps = np.isnan(values)
    fitted, gappy = fit(np.where(gaps, 0, values)), gaps.any(axis=1)
    # Filling gaps with the last fit converges on the regression of the known values alone.
    for _ in range(_FILLINGS - 1 if gappy.any() else 0):
        fitted[gappy] = fit(np.where(gaps[gappy], fitted[gappy], values[gappy]))
    return fitted
