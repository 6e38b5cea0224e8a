"""Looks for the same patient in two cohorts under different ids."""

import numpy as np
import pandas as pd

from ..io.expression import Expression
from ..standardising import mean_and_sd, standardise
from .pair import pair_cohorts
from .ranking import top_genes

FEWEST_GENES, MOST_GENES, FEWEST_SAMPLES, MOST_SAMPLES = 30, 5_000, 4, 5_000
# Set so that unrelated tumours of the catalogue's cohorts seldom pass all three.
LEAST_CORRELATION, LEAST_DAMPED, LEAST_DISTINCTNESS = 0.6, 0.4, 6.0


def find_duplicates(pilot: Expression, independent: Expression, *, hgnc: bool = True) -> pd.DataFrame | None:
    """List pairs of samples so alike that they may come from one patient. No label is used.

    Genes are standardised within each cohort. Tumours of one subtype correlate well too, so a pair
    must also stand out once the patterns that many samples share have been damped. A second piece of
    a tumour on another platform can be missed, above all with few genes.

    Returns
    -------
    DataFrame or None
        The ``pilot`` and ``independent`` ids, their ``correlation`` (at least 0.6, and 0.4 after damping)
        and ``distinctness`` (at least 6 robust SDs above the typical pair). None unless there are 30 genes
        and each cohort has from 4 to 5,000 samples.
    """
    everyone = (cohort.samples.index.to_series() for cohort in (pilot, independent))
    pair = pair_cohorts(pilot, independent, *everyone, scaling="pilot", hgnc=hgnc)
    if len(pair.pilot) < FEWEST_GENES or not all(
        FEWEST_SAMPLES <= len(c) <= MOST_SAMPLES for c in (pilot, independent)
    ):
        return None
    rows = top_genes(mean_and_sd(pair.pilot)[1].ravel(), MOST_GENES)
    profiles = np.hstack(
        [standardise(m[rows], *mean_and_sd(m[rows])) for m in (pair.pilot, pair.independent)]
    ).T
    profiles = standardise(profiles, *mean_and_sd(profiles))
    correlations = profiles @ profiles.T / (len(rows) - 1)

    # Ridge whitening, with the mean eigenvalue as the ridge, evens out the strong shared patterns.
    damped = np.linalg.solve(
        correlations + np.eye(len(profiles)) * len(profiles) / min(profiles.shape), correlations
    )
    lengths, n = np.sqrt(np.diag(damped).clip(1e-12)), len(pilot)
    damped = (damped / lengths / lengths[:, None])[:n, n:]
    likeness = np.arctanh(damped.clip(-0.999, 0.999))
    likeness -= np.median(likeness)
    likeness /= max(1.4826 * np.median(np.abs(likeness)), 1e-12)

    alike = (correlations[:n, n:] >= LEAST_CORRELATION) & (damped >= LEAST_DAMPED)
    old, new = np.nonzero(alike & (likeness >= LEAST_DISTINCTNESS))
    columns = {
        "pilot": pilot.samples.index[old],
        "independent": independent.samples.index[new],
        "correlation": correlations[old, n + new],
        "distinctness": likeness[old, new],
    }
    return pd.DataFrame(columns).sort_values("distinctness", ascending=False, ignore_index=True)
