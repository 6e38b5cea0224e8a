"""Ranks and splines: the two ways in which a number changes shape on its way into a model."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from .standardising import row_blocks


class Ranks:
    """Gives the normal quantile of rank / (n + 1) among some patients, for each row of their values.

    Ties share their mean rank, and a new value falls half way between its neighbours. The values are
    sorted once, so that every fold of a cross-validation can rank among its own patients by counting.
    """

    def __init__(self, values: np.ndarray, rows: np.ndarray | None = None) -> None:
        self.values = np.ascontiguousarray(values, float)
        self.rows = np.arange(len(values)) if rows is None else rows  # Those that are ranked.

    @cached_property
    def _order(self) -> np.ndarray:
        order = np.empty((len(self.rows), self.values.shape[1]), np.uint32)
        for block in row_blocks(order):
            order[block] = self.values[self.rows[block]].argsort()
        return order

    def scores(self) -> np.ndarray:
        """Score every patient against them all."""
        out = np.empty((len(self.rows), self.values.shape[1]))
        self.write_scores(out, np.arange(len(out)))
        return out

    def write_scores(self, out: np.ndarray, rows: np.ndarray, among: np.ndarray | None = None) -> None:
        """Score every patient against all or the marked ones, into these rows of `out`."""
        from ._kernels.ranks import score_ranks  # Reading a cohort should not wait for the compiler to load.

        among = np.ones(self.values.shape[1], bool) if among is None else among
        counts = np.full(len(rows), among.sum())
        gappy = np.isnan(self.values[self.rows, self._order[:, -1]])
        counts[gappy] -= (np.isnan(self.values[self.rows[gappy]]) & among).sum(axis=1)
        sizes = np.unique(counts)
        tables = ndtri(np.arange(1, 2 * len(among) + 2) / (2 * sizes[:, None] + 2))
        plan = np.column_stack([self.rows, sizes.searchsorted(counts), rows])
        score_ranks(self.values, self._order, among.astype(np.int64), tables, plan, out)

    def scores_of(self, values: np.ndarray, row: int, among: np.ndarray | None = None) -> np.ndarray:
        """Score other values of one ranked row, against all or the marked patients."""
        order = self._order[row]
        known = self.values[self.rows[row], order if among is None else order[among[order]]]
        places = known.searchsorted(values, "left") + known.searchsorted(values, "right")
        scores = ndtri((places + 1) / (2 * known.searchsorted(np.nan) + 2))
        return np.where(np.isnan(values), np.nan, scores)


class RankGrids:
    """Gives normal scores as `Ranks` does, without its patients: from the scores at some values."""

    def __init__(self, grids: list[pd.Series]) -> None:
        self.grids = grids

    def scores_of(self, values: np.ndarray, row: int, among: np.ndarray | None = None) -> np.ndarray:
        """Interpolate in one row's grid. Past either end, the score stays as it is there."""
        return np.where(np.isnan(values), np.nan, np.interp(values, self.grids[row].index, self.grids[row]))


def place_knots(values: np.ndarray, count: int) -> np.ndarray:
    """Put knots at evenly spaced quantiles, each on an observed value, and moved apart where values tie."""
    return knots_among(*np.unique(values[~np.isnan(values)], return_counts=True), count)


def knots_among(distinct: np.ndarray, patients: np.ndarray, count: int) -> np.ndarray:
    """Do as `place_knots` does, given the distinct values and how many patients have each."""
    if len(distinct) < count:
        return np.arange(count) + np.max(distinct, initial=0)  # Past every value, so the line stays straight.
    edge, steps, so_far = 0.1 if count == 3 else min(0.05, 0.3 / count), np.arange(count), patients.cumsum()
    places = so_far.searchsorted((edge + steps * ((1 - 2 * edge) / (count - 1))) * so_far[-1] - 1e-9)
    return distinct[np.minimum(np.maximum.accumulate(places - steps), len(distinct) - count) + steps]


def spline_columns(values: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Give a restricted cubic spline's columns as rows, scaled as in R's ``rms::rcs``."""
    cubes = (values - knots[:, None]) * (knots[-1] - knots[0]) ** (-2 / 3)
    cubes *= np.square(cubes) * (cubes > 0)
    weight = (knots[-1] - knots[:-2, None]) / (knots[-1] - knots[-2])
    cubes[:-2] -= weight * (cubes[-2] - cubes[-1]) + cubes[-1]
    return np.concatenate([values[None], cubes[:-2]])
