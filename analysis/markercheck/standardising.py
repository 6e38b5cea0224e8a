"""The one standardiser, for variables in rows and patients in columns."""

from collections.abc import Iterator

import numpy as np

_BLOCK = 40_000  # Values handled at once: enough to be quick, few enough to stay in the processor's cache.


def row_blocks(values: np.ndarray) -> Iterator[slice]:
    """Cut the rows into blocks, so that no temporary array is as large as the matrix."""
    step = max(1, _BLOCK // max(values.shape[1], 1))
    return (slice(first, first + step) for first in range(0, len(values), step))


def mean_and_sd(values: np.ndarray, ddof: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's mean and SD (divisor n - `ddof`) as columns, leaving out missing values.

    The SD of a row that does not vary is infinite, so that it standardises to zero.
    """
    mean, sd = np.empty(len(values)), np.empty(len(values))
    for block in row_blocks(values):
        rows = values[block]
        missing = np.isnan(rows)
        count = rows.shape[1] - missing.sum(axis=1) if missing.any() else rows.shape[1]
        centred = np.where(missing, 0.0, rows)
        mean[block] = np.einsum("gs->g", centred) / np.maximum(count, 1)
        centred -= mean[block, None]
        centred[missing] = 0
        sd[block] = np.sqrt(np.einsum("gs,gs->g", centred, centred) / np.maximum(count - ddof, 1))
    sd[sd <= 1e-12 * np.abs(mean)] = np.inf
    return mean[:, None], sd[:, None]


def standardise(values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Return z-scores, in which a missing value takes the mean."""
    scores = values - mean
    scores /= sd
    scores[np.isnan(scores)] = 0
    return scores


def z_scores(values: np.ndarray) -> np.ndarray:
    """Standardise each row on its own mean and SD."""
    return standardise(values, *mean_and_sd(values))


def standardise_both(known: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardise two matrices on the means and SDs of the first."""
    scale = mean_and_sd(known)
    return standardise(known, *scale), standardise(new, *scale)


def is_usable(values: np.ndarray) -> np.ndarray:
    """Mark the rows that vary, and are measured in at least half of the patients."""
    return np.isfinite(mean_and_sd(values)[1].ravel()) & (np.isnan(values).mean(axis=1) <= 0.5)
