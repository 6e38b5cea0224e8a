"""The terms that an analysis uses where the user has set none. No outcome plays a part, only their count."""

import numpy as np

from ..cohort import Cohort, clinical_snapshot, snapshot_with
from ..standardising import z_scores
from ..terms import Term

EVENTS_PER_COLUMN = 10
MOST_KNOTS = 5


def sound_terms(cohort: Cohort) -> Cohort:
    """Fill in a term for every numeric variable that has none, as the verdicts do.

    Each is replaced by the normal score of its rank, so that its scale and its outliers do not matter.
    Clinical ones may also bend, as restricted cubic splines of up to five knots, while the clinical model
    keeps ten events a column. A variable with only two values stays as it is.

    Returns
    -------
    Cohort
        The same patients and values. Pass it to `fit_cox` to see the model behind a verdict.
    """
    ranked = rank_terms(cohort)
    return cohort.with_terms({**ranked, **bent_clinical(cohort, ranked).terms}) if ranked else cohort


def rank_terms(cohort: Cohort) -> dict[str, Term]:
    """Give a rank to each variable that `sound_terms` finds a term for."""
    encoder = cohort.encoder
    rows = [
        at
        for at, name in enumerate(encoder.names.tolist())
        if name not in encoder.terms and name not in encoder.levels
    ]
    values = encoder.values[rows]
    lowest, highest = (end.reduce(values, axis=1, keepdims=True) for end in (np.fmin, np.fmax))
    graded = ((lowest < values) & (values < highest)).any(axis=1)
    return dict.fromkeys(encoder.names.to_numpy()[rows][graded], Term("rank"))


def bent_clinical(cohort: Cohort, ranked: dict[str, Term]) -> Cohort:
    """Give a snapshot of the clinical block, in which the `ranked` variables bend as far as they can."""
    cohort = clinical_snapshot(cohort)
    encoder, bending = cohort.encoder, [name for name in cohort.clinical if name in ranked]
    if not bending:
        return cohort
    spare = cohort.n_informative // EVENTS_PER_COLUMN - len(encoder.layout.columns)
    allowed = min(2 + spare // len(bending), MOST_KNOTS)
    # A knot needs patients around it, which a score of few or mostly equal values cannot give.
    rows = dict(zip(encoder.names, encoder.values, strict=True))
    known = {name: np.sort(rows[name][~np.isnan(rows[name])]) for name in bending}
    tenths = np.arange(0.05, 1, 0.1)
    knots = {name: min(allowed, len(set(x[(tenths * len(x)).astype(int)]))) for name, x in known.items()}
    wanted = {name: Term("rank", count if count > 2 else 0) for name, count in knots.items()}
    if _independent(bent := snapshot_with(cohort, wanted)):
        return bent
    # Some variables repeat each other once they bend, as nodes and their logarithm do.
    chosen = dict.fromkeys(bending, Term())
    for name, term in wanted.items():
        for each in (term, Term("rank")):
            if _independent(snapshot_with(cohort, chosen | {name: each})):
                chosen[name] = each
                break
    return snapshot_with(cohort, chosen)


def _independent(cohort: Cohort) -> bool:
    """Tell whether the patients who inform a fit can tell its columns apart."""
    strata = np.zeros(len(cohort)) if cohort.strata is None else cohort.strata
    informing = cohort.time >= cohort.time[cohort.event].min(initial=np.inf)
    rows = np.vstack([z_scores(cohort.design.matrix.T), np.unique(strata[informing])[:, None] == strata])
    products = rows * informing @ rows.T
    lengths = np.maximum(np.sqrt(products.diagonal()), 1e-100)
    return bool(np.linalg.eigvalsh(products / lengths / lengths[:, None])[0] > 1e-8)


def every_level(cohort: Cohort) -> Cohort:
    """Give each level of a categorical marker a column, so that no result depends on its reference.

    Two levels need only one. The columns add up to one, so they suit scores and the LASSO, not a plain fit.
    """
    several = level_terms(cohort)
    return cohort.with_terms(several) if several else cohort


def level_terms(cohort: Cohort) -> dict[str, Term]:
    """Give the terms that `every_level` sets."""
    levels, clinical = cohort.encoder.levels, cohort.clinical
    return {name: Term("levels") for name in levels if name not in clinical and len(levels[name]) > 2}
