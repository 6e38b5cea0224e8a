"""The leading markers, one at a time: their hazard ratios, shapes, groups and links to the record."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import linalg

from ..cohort import Cohort
from ..errors import InputError, check_count
from ..multiplicity import holm
from ..survival.cox import CoxFit, compare_nested, fit_cox
from ..survival.sound_terms import every_level, sound_terms
from ..terms import Term
from .adjustment import Adjustment, adjust_for_record
from .defaults import check_markers

MOST_FITTED = 30
MOST_GROUPS = 6
_HOPELESS = 5  # A standard error at which a ratio's limits are eight powers of ten apart, and say nothing.
_ENDS = ["", "_lower", "_upper"]


def marker_effects(
    cohort: Cohort, *, n_leading: int = 10, ties: str = "breslow", adjustment: Adjustment | None = None
) -> pd.DataFrame:
    """Give the leading markers' hazard ratios, each by itself and adjusted for the clinical variables.

    Variables enter by `sound_terms`. Whatever its term, a number's upper quartile is compared with its lower
    one (or values further out, if those are equal), and a level with the reference. In a panel of over
    30 markers, only the 30 with the largest scores in `primary_test` are fitted. A yes/no outcome gets
    odds ratios, and an event with a competing one gets cause-specific hazard ratios.

    Parameters
    ----------
    cohort : Cohort
    n_leading : int
        How many markers to return. The best of many have hazard ratios that are too far from 1.
    ties : {"breslow", "efron"}
    adjustment : optional
        What `adjust_for_record` made of this cohort, to save doing that again for a large panel.

    Returns
    -------
    DataFrame
        A row for each comparison, indexed by marker, the strongest first. It sets ``value`` ``against``
        another, and says whether they are the ``quartiles``. ``unadjusted`` and ``adjusted`` have Wald 95%
        limits, such as ``adjusted_lower``, and are missing if they cannot be estimated. ``p`` is the
        likelihood-ratio test of adding the marker to the clinical model, and ``p_holm`` allows for the whole
        panel, counting p as 1 where none was fitted. A measurement that separates yes from no gets none.
    """
    check_markers(cohort)
    check_count("n_leading", n_leading, 1, MOST_FITTED)
    cohort = sound_terms(cohort).snapshot()
    record = fit_cox(cohort.select("clinical"), ties)
    shortlist = cohort.select([*cohort.clinical, *_shortlist(cohort, ties, adjustment)])
    fits = {name: _fit(shortlist.select([*cohort.clinical, name]), ties) for name in shortlist.molecular}
    p = pd.Series({name: compare_nested(fit, record).pvalue if fit else np.nan for name, fit in fits.items()})
    p = p.sort_values(kind="stable")
    p = p.mask([_separates(fits[name], name) for name in p.index])
    corrected = holm(p.reindex(cohort.molecular).fillna(1))[p.index].where(p.notna())
    rows = []
    for name in p.index[:n_leading]:
        column = cohort.data[name]
        against, *values = _compared_values(column)
        graded = column.dtype != "category" and column.nunique() > 2
        models = {"unadjusted": _fit(shortlist.select([name]), ties), "adjusted": fits[name]}
        parts = [
            _ratios(fit, name, values, against).set_axis([model + end for end in _ENDS], axis=1)
            for model, fit in models.items()
        ]
        about = pd.DataFrame({"marker": name, "value": pd.Series(values, dtype=object), "against": against})
        about["quartiles"] = graded and [against, *values] == column.quantile([0.25, 0.75]).tolist()
        rows.append(pd.concat([about, *parts], axis=1).assign(p=p[name], p_holm=corrected[name]))
    return pd.concat(rows).set_index("marker")


def _shortlist(cohort: Cohort, ties: str, adjustment: Adjustment | None) -> list[str]:
    if len(cohort.molecular) <= MOST_FITTED:
        return list(cohort.molecular)
    cohort = every_level(cohort)
    left = adjustment or adjust_for_record(cohort, ties)
    markers = left.markers[0]
    spread = np.einsum("ji,ji,i->j", markers, markers, left.variances[0])
    squared = (markers @ left.outcomes[0]) ** 2 / np.maximum(spread, 1e-12)
    scores = pd.Series(squared, cohort.design.variables[cohort.column_mask("molecular")])
    return list(scores.sort_values(ascending=False, kind="stable").index.unique()[:MOST_FITTED])


def _fit(cohort: Cohort, ties: str) -> CoxFit | None:
    with suppress(InputError):  # The marker may repeat the record, or have more levels than events allow.
        return fit_cox(cohort, ties)
    return None


def _separates(fit: CoxFit | None, name: str) -> bool:
    """Tell whether a measurement all but parts yes from no. Its chi-squared is then far too hopeful."""
    if not (fit and fit.cohort.yes_no and fit.cohort.data[name].nunique() > 2):
        return False
    column = fit.cohort.data[name]
    against, *values = _compared_values(column)
    no_ratio = _ratios(fit, name, values, against).isna().all(axis=None)
    return bool(name in fit.diverged or (no_ratio and column.dtype != "category"))


def _compared_values(values: pd.Series) -> list:
    if values.dtype == "category":
        return list(values.cat.categories)
    tails = (0.25, 0.1, 0) if values.nunique() > 2 else (0,)
    pairs = [values.quantile([tail, 1 - tail]).tolist() for tail in tails]
    return next((pair for pair in pairs if pair[0] < pair[1]), pairs[-1])


def _ratios(fit: CoxFit | None, name: str, values: list, against: object) -> pd.DataFrame:
    """Compare some values of one variable with another, all else being equal."""
    if fit is None:
        return pd.DataFrame(np.nan, range(len(values)), ["ratio", "lower", "upper"])
    table = fit.contrast(name, values, against).reset_index(drop=True)
    return table[[fit.ratio_name, "lower", "upper"]].where(table["se"] < _HOPELESS)


def marker_shapes(cohort: Cohort, markers: list[str], *, ties: str = "breslow") -> dict[str, pd.DataFrame]:
    """Let each marker's effect bend, adjusted for the clinical variables.

    The curve is a restricted cubic spline of the rank's normal score, with four knots, or three under 100
    events. A spline given in the cohort's terms is kept. Categories, and markers with too few different
    values, have no curve.

    Returns
    -------
    dict of DataFrame
        For each marker, by percentile: its ``value``, and the ``hazard_ratio`` (or ``odds_ratio``) against
        its median with pointwise 95% limits ``lower`` and ``upper``.
    """
    cohort = sound_terms(cohort.select([*cohort.clinical, *markers]))
    percentiles, shapes = np.arange(5, 96), {}
    for name in markers:
        column = cohort.data[name]
        if column.dtype == "category" or column.nunique() < 5:
            continue
        values = column.quantile(percentiles / 100).tolist()
        if len(set(values)) < 5:
            continue
        one, asked = cohort.select([*cohort.clinical, name]), cohort.encoder.terms[name]
        term = asked if asked.knots else Term("rank", 4 if cohort.n_informative >= 100 else 3)
        fit = _fit(one.with_terms({name: term}), ties)
        curve = _ratios(fit, name, values, against=values[len(values) // 2])
        if curve.notna().all(axis=None):
            shapes[name] = curve.assign(value=values, percentile=percentiles).set_index("percentile")
    return shapes


def marker_groups(values: pd.Series) -> pd.Series:
    """Cut a measurement into thirds, as nearly as ties allow, or keep a category's commonest levels."""
    if not pd.api.types.is_numeric_dtype(values) or values.nunique() <= 4:
        return values.where(values.isin(values.value_counts().index[:MOST_GROUPS])).astype("category")
    below_top = values[values < values.max()].max()
    cuts = np.unique(np.minimum(values.quantile([1 / 3, 2 / 3], interpolation="lower"), below_top))
    # Cuts that are close together need more digits to tell them apart.
    digits = next(d for d in range(4, 18) if len({f"{cut:.{d}g}" for cut in cuts}) == len(cuts))
    ends = [f"{cut:.{digits}g}" for cut in cuts]
    names = [*(f"≤ {end}" for end in ends), f"> {ends[-1]}"]
    if len(ends) == 2:
        names[1] = f"> {ends[0]} to {ends[1]}"
    return pd.cut(values, [-np.inf, *cuts, np.inf], labels=names)


def marker_correlations(cohort: Cohort, markers: list[str]) -> pd.DataFrame:
    """Correlate each clinical variable (a row) with each marker (a column), where both are known.

    This is Spearman's correlation, with two levels taken in their order. More levels have no direction, so
    they get the highest correlation that any scoring of them reaches, from 0 to 1.
    """
    table = {m: [_correlation(cohort.data[[c, m]].dropna()) for c in cohort.clinical] for m in markers}
    return pd.DataFrame(table, pd.Index(cohort.clinical))


def _correlation(pair: pd.DataFrame) -> float:
    if (pair.nunique() < 2).any():
        return np.nan
    blocks = [
        pd.get_dummies(values.cat.remove_unused_categories(), drop_first=True, dtype=float)
        if values.dtype == "category"
        else values.rank().to_frame()
        for _, values in pair.items()
    ]
    one, other = ((block - block.mean()).to_numpy() for block in blocks)
    sign = np.sign(np.vdot(one, other)) if one.shape[1] == other.shape[1] == 1 else 1
    return float(sign * np.cos(linalg.subspace_angles(one, other).min()))
