"""Takes out of the markers, and out of the outcome, all that the clinical record explains of them.

The clinical model need not be right. A marker can fool the test only through a pattern in the record that
is in both the marker and the outcome, and yet is too faint or too intricate to be found in either.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations

import numpy as np
from scipy import special

from ..cohort import Cohort, snapshot_with
from ..errors import InputError
from ..parallel import single_threaded
from ..shapes import Ranks, knots_among, spline_columns
from ..standardising import row_blocks
from ..survival.cox import CoxFit, fit_cox
from ..survival.sound_terms import bent_clinical, level_terms, rank_terms
from .regression import best_case, fitted_values, new_directions, squares
from .schemes import check_movers

_MOST_GROUPS = 8
_PATIENTS_PER_PATTERN, _MOST_PATTERNS = 5, 300  # Limits on the columns that patterns may add.
_MOST_PAIRED = 12
_MARKER_LEVEL, _OUTCOME_LEVEL = 0.02, 0.005  # A pattern is taken out if chance would match it less often.
_FEWEST_CARRIERS = 10
_MOST_WITH_TAILS = 5  # In a larger panel they cost more power than they bring.

Curve = Callable[[int], np.ndarray]  # Gives a variable's rows, for a number of knots.
_bars = lru_cache(4096)(special.betainccinv)  # The shares of a sum of squares that chance seldom explains.


@dataclass(frozen=True, eq=False, repr=False)
class Adjustment:
    """What the primary test works on. Every array has a column for each of `patients`.

    Attributes
    ----------
    patients : ndarray of int
        The positions of the patients with a full clinical record, group by group.
    starts : ndarray of int
        Where each group begins among them, then their number. A group shares a stratum and a level of risk.
    basis : ndarray
        Orthonormal rows for the clinical terms, and for the curves and pairs that were found to matter.
    markers : ndarray of shape (scales, columns, patients)
        Each molecular column, less its regression on the groups and the basis; zero where it is missing.
        The first scale is that of the terms. With up to five columns, two more stress the highest
        and the lowest values of each ranked marker.
    outcomes : ndarray
        The clinical model's residuals, less the same regression: plain and, for a time to an event, early.
    variances : ndarray
        What the model expects the squares of those residuals to be.
    """

    patients: np.ndarray
    starts: np.ndarray
    basis: np.ndarray
    markers: np.ndarray
    outcomes: np.ndarray
    variances: np.ndarray

    @property
    def groups(self) -> np.ndarray:
        """Each patient's group, numbered from zero."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


def adjust_for_record(cohort: Cohort, ties: str = "breslow") -> Adjustment:
    """Prepare a cohort as `primary_test` does; the book's chapter on real records gives every step.

    Parameters
    ----------
    cohort : Cohort
    ties : {"breslow", "efron"}
        For the clinical model.
    """
    if not cohort.molecular:
        raise InputError("There is nothing to shuffle: the cohort has no molecular variable.")
    cohort = cohort.snapshot()
    ranked = rank_terms(cohort)
    fit = fit_cox(bent_clinical(cohort, ranked), ties)
    patients, starts = _risk_groups(cohort, fit.risk)
    kinds = 1 if cohort.yes_no else 2  # No yes comes earlier than another.
    outcomes, variances = (each[:kinds].take(patients, 1) for each in cohort.observed.residuals(fit.risk))
    terms = {name: ranked[name] for name in cohort.molecular if name in ranked} | level_terms(cohort)
    rows = _on_every_scale(snapshot_with(cohort, terms)).take(patients, 2)
    shape, rows = rows.shape, np.concatenate([outcomes, *rows])
    with single_threaded():
        curves = _clinical_curves(fit, patients)
        fixed = np.concatenate([fit.cohort.design.matrix.T.take(patients, 1), *(each(3) for each in curves)])
        basis = new_directions(fixed, np.zeros((0, len(patients))), starts)
        basis = _with_patterns(curves, _guides(_unexplained(rows, basis, starts), kinds), basis, starts)
        left = _unexplained(rows, basis, starts)
    return Adjustment(patients, starts, basis, left[kinds:].reshape(shape), left[:kinds], variances)


def _on_every_scale(cohort: Cohort) -> np.ndarray:
    """Add exponential scores, since a skewed marker's effect often sits in a tail that normal ones slight."""
    molecular = cohort.column_mask("molecular")
    markers = cohort.design.matrix.T[molecular]
    if len(markers) > _MOST_WITH_TAILS:
        return markers[None]
    ranked = (np.flatnonzero(molecular)[:, None] == cohort.encoder.rank_columns).any(axis=1, keepdims=True)
    tails = [markers, -special.log_ndtr(-markers), special.log_ndtr(markers)]
    return np.where(ranked, tails, markers) if ranked.any() else markers[None]


def _risk_groups(cohort: Cohort, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut each stratum at quantiles of risk, so that noise which grows with risk stays where it is."""
    group, known = np.full(len(cohort), -1), cohort.has_clinical_record
    check_movers(known.sum(), len(cohort))
    for rows in cohort.observed.by_stratum.values():
        if len(rows := rows[known[rows]]):
            count = min(max(round(len(rows) ** 0.5 / 6), 1), _MOST_GROUPS)
            cuts = np.sort(risk[rows])[(np.arange(1, count) / count * (len(rows) - 1)).astype(int)]
            # The margin keeps equal risks together, however rounding treated them.
            group[rows] = group.max() + 1 + np.searchsorted(cuts + 1e-6, risk[rows])
    patients = np.lexsort((cohort.event, cohort.time, group))[np.count_nonzero(~known) :]
    return patients, np.unique(group[patients].searchsorted(np.arange(group.max() + 2)))


def _clinical_curves(fit: CoxFit, patients: np.ndarray) -> list[Curve]:
    """Give a curve of each variable's levels or normal scores. Those that move the risk most come first."""
    encoder, design = fit.cohort.encoder, fit.cohort.design
    matrix = design.matrix.T.take(patients, 1)
    owned = design.variables == encoder.names.to_numpy()[:, None]
    spreads = (owned * fit.coefficients.to_numpy() @ matrix).std(axis=1)
    scores = Ranks(encoder.values.take(patients, 1)).scores()
    found: list[Curve] = []
    for at in np.argsort(-spreads, kind="stable"):
        if len(rows := matrix[owned[at]] if encoder.names[at] in encoder.levels else scores[[at]]):
            found.append(partial(_curve, rows, *np.unique(rows[0], return_counts=True)))
    return found


def _curve(rows: np.ndarray, distinct: np.ndarray, patients: np.ndarray, knots: int) -> np.ndarray:
    """Give a spline of a numeric variable; levels, and a request for two knots, leave it as it is."""
    knots = min(knots, len(distinct))
    return spline_columns(rows[0], knots_among(distinct, patients, knots)) if knots > 2 else rows


def _patterns(curves: list[Curve], room: int) -> Iterator[np.ndarray]:
    """Yield curves of one variable and surfaces of two, from coarse to fine."""
    for alone, paired in ((5, 2), (0, 4), (12, 7), (30, 0)):
        for curve in curves:
            if 0 < alone < room and len(rows := curve(alone)) > max(len(curve(2)), 2):
                yield rows
        sides = [(len(curve(2)), curve(paired)) for curve in curves[: _MOST_PAIRED * (paired > 0)]]
        for (one, a), (other, b) in combinations(sides, 2):
            if (paired == 2 or len(a) * len(b) > one * other) and len(a) * len(b) <= room:
                yield np.concatenate([a, b, *(a[:, None] * b)])


def _unexplained(values: np.ndarray, basis: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Give residuals, which are exactly zero where a value is missing or a whole row is explained."""
    unexplained = np.empty(values.shape)
    for block in row_blocks(values):
        known = ~np.isnan(rows := values[block])
        rows = rows - (np.where(known, rows, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1))[:, None]
        left = np.where(known, rows - fitted_values(rows, basis, starts), 0)
        left[squares(left) <= 1e-10 * squares(np.where(known, rows, 0))] = 0
        unexplained[block] = left
    return unexplained


def _guides(residuals: np.ndarray, kinds: int) -> np.ndarray:
    """Give the rows in which to look for patterns: the outcome, each marker and the factor they most share.

    A handful of carriers would match many a pattern by chance, so their markers are left out.
    The markers follow `kinds` outcomes, and are overwritten to spare a wide panel a copy.
    """
    totals = squares(markers := residuals[kinds:])
    common = totals**2 > _FEWEST_CARRIERS * np.einsum("ji,ji,ji,ji->j", markers, markers, markers, markers)
    rows = markers if common.all() else markers[common]
    rows /= np.sqrt(totals[common, None])
    if len(rows) < 2:
        return np.vstack([residuals[0], rows])
    wide = len(rows) > rows.shape[1]
    axis = np.linalg.eigh(rows.T @ rows if wide else rows @ rows.T)[1][:, -1]
    return np.vstack([residuals[0], rows, axis if wide else axis @ rows])


def _with_patterns(
    curves: list[Curve], guides: np.ndarray, basis: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """Add each pattern that an F test finds in any guide, while there is room. The guides are overwritten."""
    free = basis.shape[1] - len(starts) + 1
    most = min(len(basis) + min(free // _PATIENTS_PER_PATTERN, _MOST_PATTERNS), free // 2)
    levels, remaining = (_OUTCOME_LEVEL, _MARKER_LEVEL / max(len(guides) - 1, 1)), squares(guides)

    def matters(count: int, explained: np.ndarray) -> bool:
        if not 0 < count <= most - len(basis):
            return False
        bars, above = _bars(count / 2, (free - len(basis) - count) / 2, levels), explained - 1e-12
        return above[0] > bars[0] * remaining[0] or (above > bars[1] * remaining)[1:].any()

    for pattern in _patterns(curves, most - len(basis)):
        if len(basis) < most and matters(*best_case(pattern, guides, basis, starts)):
            found = new_directions(pattern, basis, starts)
            if matters(len(found), squares(matches := guides @ found.T)):
                for block in row_blocks(guides):
                    guides[block] -= matches[block] @ found
                basis, remaining = np.vstack([basis, found]), squares(guides)
    return basis
