"""Looks for the same patient in two cohorts under different ids."""

import pandas as pd

from ..io.expression import Expression
from ..overlap import alike_pairs
from .pair import pair_cohorts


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
    return alike_pairs(
        pd.DataFrame(pair.pilot, columns=pilot.samples.index),
        pd.DataFrame(pair.independent, columns=independent.samples.index),
    )
