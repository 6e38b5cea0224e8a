"""Tells without labels when two cohorts are on different scales."""

from dataclasses import dataclass

import numpy as np

from ..standardising import mean_and_sd


@dataclass(frozen=True)
class ScaleCheck:
    """How the typical gene of the independent cohort differs from the pilot.

    Attributes
    ----------
    shift : float
        The median, over genes, of the distance between the two means in pilot SDs.
    spread : float
        The median ratio of the independent SD to the pilot's.
    mismatched : bool
        True if the shift passes half an SD by 1.5 standard errors, or the spread has doubled or halved.
    """

    shift: float
    spread: float
    mismatched: bool


def compare_scales(mean: np.ndarray, sd: np.ndarray, n_pilot: int, independent: np.ndarray) -> ScaleCheck:
    """Compare a genes x samples matrix with the pilot's means and SDs."""
    new_mean, new_sd = mean_and_sd(independent)
    measured, varies = ~np.isnan(independent).all(axis=1), np.isfinite(new_sd)
    shift = float(np.median((np.abs(new_mean - mean) / sd)[measured]))
    spread = float(np.median((new_sd / sd)[varies])) if varies.any() else 1.0
    sizes = n_pilot, independent.shape[1]
    shifted = shift > 0.5 + 1.5 * np.sqrt(1 / sizes[0] + 1 / sizes[1])
    return ScaleCheck(shift, spread, bool(shifted or (min(sizes) >= 5 and not 0.5 < spread < 2)))
