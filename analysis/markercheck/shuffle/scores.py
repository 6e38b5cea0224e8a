"""Score statistics: they ask how well each marker matches what the clinical model got wrong.

No model is fitted to the markers, so there may be any number of them.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import ClassVar

import numpy as np

from .._kernels.shuffles import ACTUAL, Deck, deal_back
from ..errors import InputError
from ..parallel import Workers, single_threaded
from .regression import group_means

# The adaptive score's priors. They affect only power: the shuffles make any choice valid.
_ONE_STRONG = 9.0  # The variance of a strong marker's expected z-score.
_ALL_WEAK = 3.0  # The same for weak markers, before it is shared out among them.
_STEADY_OR_EARLY = np.array([0.75, 0.25])
_WHOLE_OR_TAILS = np.array([0.5, 0.25, 0.25])
_RIDGE = 5.0  # Times markers per patient: the fewer patients, the less their correlations are trusted.

_LARGE = 300_000  # Values in the shuffled columns, past which single precision saves time.
_ROUGHEST = 1.5e-3  # With more rounding, at about 700 patients, too many shuffles would be scored twice.
_AT_ONCE = 512  # Columns that stay in the processor's cache.


@dataclass(frozen=True, eq=False)
class ScoreScorer:
    """Scores shuffles by pooling squared z-scores: one for each column and each kind of residual.

    A wide table is scored in single precision first, which halves the work. Any shuffle that rounding could
    have moved across the actual value is scored again in double precision, so the count is exact.
    """

    deck: Deck
    actual: np.ndarray  # A row for each kind of residual, then a row for the variance of each.
    dealt: np.ndarray  # The same, as the shuffles see them.
    pool: Callable[[np.ndarray], np.ndarray]
    offset: float  # Moving each square by e * (1 + itself) moves a pooled value by at most e * (it + this).
    workers: ClassVar[Workers] = "threads"

    @property
    def block(self) -> int:
        """Products of one shape round in one way, however the shuffles are shared out."""
        return 256 if self._is_wide else 64

    @property
    def seconds(self) -> float:
        """Moving the outcome costs as much as multiplying it with a few dozen columns."""
        return 1e-10 * self.dealt.size * (len(self.deck.moving) + 40)

    def __call__(self, indices: range) -> tuple[np.ndarray, np.ndarray]:
        with single_threaded():
            values = [
                self._score_block(indices[at : at + self.block]) for at in range(0, len(indices), self.block)
            ]
        return np.concatenate(values), np.zeros(len(indices), bool)

    @cached_property
    def _statistic(self) -> np.ndarray:
        return self.pool(self._squared_z(range(ACTUAL, 0), self.deck.moving))

    @cached_property
    def _rounding(self) -> float:
        """Bound the error of a squared z-score in single precision, as a share of one plus that square.

        A sum of n products is off by at most n / 2**24 of the sum of their sizes, in whatever order it runs.
        For a z-score, that sum is at most `largest` in every column and shuffle (Cauchy and Schwarz).
        """
        residuals, variances = np.split(self.dealt, 2)
        largest = math.sqrt((residuals**2 / np.maximum(variances, 1e-100)).sum(axis=1).max())
        return 1.1 * (self.dealt.shape[1] + 8) / 2**24 * (largest + 2)  # With room for the lesser roundings.

    @property
    def _is_wide(self) -> bool:
        return self.deck.moving.size > _LARGE and self._rounding < _ROUGHEST

    @cached_property
    def _single_precision(self) -> np.ndarray:
        return self.deck.moving.astype(np.float32)

    def _score_block(self, block: range) -> np.ndarray:
        if block.start == ACTUAL:
            return self._statistic
        if not self._is_wide:
            return self.pool(self._squared_z(block, self.deck.moving))
        values = self.pool(self._squared_z(block, self._single_precision))
        close = abs(values - self._statistic) <= self._rounding * (values + self.offset)
        if close.any():
            values[close] = self.pool(self._squared_z(block, self.deck.moving, close))
        return values

    def _squared_z(
        self, block: range, columns: np.ndarray, wanted: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Give an array by kind, shuffle and column. The outcome moves, being smaller than the columns."""
        groups, n, dealt = self.deck.groups, columns.shape[1], self.dealt.astype(columns.dtype)
        first, shape = block.start, (len(dealt), len(block), n)
        rows = self.actual[:, None] if first == ACTUAL else np.empty(shape, columns.dtype)
        squared = np.empty((rows[:, wanted].size // (2 * n), len(groups)), columns.dtype)
        for start, end in pairwise([0, *np.flatnonzero(np.diff(groups)) + 1, len(groups)]):
            if first != ACTUAL:
                deal_back(self.deck, first, groups[start], dealt, np.empty(n, np.uint32), rows)
            residuals, variances = rows[:, wanted].reshape(2, -1, n)
            for at in range(start, end, _AT_ONCE):
                some = columns[at : min(at + _AT_ONCE, end)]
                z, spread = residuals @ some.T, variances @ np.square(some).T
                np.maximum(spread, 1e-12, out=spread)
                np.divide(np.square(z, out=z), spread, out=squared[:, at : at + len(some)])
        return squared.reshape(len(dealt) // 2, -1, len(groups))


def _standardised(deck: Deck, scales: np.ndarray) -> tuple[Deck, np.ndarray]:
    """Give columns of unit spread on each scale, less any that are constant, and a deck that moves them."""
    scales = np.where(np.isnan(scales), 0.0, scales)
    spread = np.sqrt(np.einsum("sji,sji->sj", scales, scales) / scales.shape[2])
    varies = (spread > 1e-8).all(axis=0)
    if not varies.any():
        raise InputError("The shuffled variables are constant, or only repeat the unshuffled ones.")
    scales = scales if varies.all() else scales[:, varies]
    scales /= spread[:, varies, None]
    columns = scales.reshape(-1, scales.shape[2])
    return deck._replace(moving=columns, groups=np.tile(deck.groups[varies], len(scales))), scales


def global_scorer(deck: Deck, residual: np.ndarray, variance: np.ndarray) -> ScoreScorer:
    """Score by the mean squared z-score."""
    deck = _standardised(deck, deck.moving[None])[0]
    # Shuffled residuals regain some overlap with the clinical block, which the actual ones lack.
    rows = np.array([residual, variance]), np.array([residual * deck.inflation, variance])
    return ScoreScorer(deck, *rows, lambda squared: squared[0].mean(axis=1, dtype=float), offset=1.0)


def adaptive_scorer(
    deck: Deck, scales: np.ndarray, residuals: np.ndarray, variances: np.ndarray, stretch: np.ndarray
) -> ScoreScorer:
    """Score by the adaptive score, from plain and early residuals and their variances.

    `scales` holds the deck's columns on one scale or three. `stretch` restores to each patient's markers
    the spread that regressing them took.
    """
    deck, scales = _standardised(deck, scales)
    with single_threaded():
        shares = [_decorrelate(columns) for columns in scales]
    scales *= stretch
    deck = deck._replace(moving=scales.reshape(deck.moving.shape))
    # By its own variance alone, one carrier's early death would outweigh any common marker.
    typical = variances.copy()
    typical[:, deck.movers] = group_means(variances[:, deck.movers], deck.starts)
    variances = (variances + typical) / 2
    unstretched = np.divide(residuals, stretch, out=np.zeros_like(residuals), where=stretch > 0)
    rows = np.vstack([unstretched, variances]), np.vstack([residuals, variances])
    weak = _ALL_WEAK * np.array([share.sum() / np.linalg.norm(share) for share in shares]) / scales.shape[1]
    # What `_evidence` takes off its squares: for many weak markers, for one among many, and for the priors.
    offset = weak.max() * scales.shape[1] + math.log(scales.shape[1]) + 6
    return ScoreScorer(deck, *rows, partial(_evidence, weak=weak), offset)


def _decorrelate(columns: np.ndarray) -> np.ndarray:
    """Shrink what the markers share, lest it drown a signal in their differences; give the variances left."""
    count, n = columns.shape
    variances, axes = np.linalg.eigh((columns @ columns.T if count <= n else columns.T @ columns) / n)
    damped = variances + 0.8 + _RIDGE * count / n
    shrink = axes / np.sqrt(damped) @ axes.T
    columns[:] = shrink @ columns if count <= n else columns @ shrink
    return variances / damped


def _evidence(squared: np.ndarray, weak: np.ndarray) -> np.ndarray:
    """Average Bayes factors, on the log scale: that every marker matters a little, and one a lot."""
    squared = squared.reshape(*squared.shape[:2], len(weak), -1)
    dense = (squared.sum(axis=3, dtype=float) * weak / (1 + weak) - squared.shape[3] * np.log1p(weak)) / 2
    squared *= _ONE_STRONG / (1 + _ONE_STRONG) / 2
    top = squared.max(axis=3)
    squared -= top[..., None]
    sparse = top + np.log(np.exp(squared, out=squared).mean(axis=3)) - math.log1p(_ONE_STRONG) / 2
    prior = np.outer(_STEADY_OR_EARLY, _WHOLE_OR_TAILS[: len(weak)])[:, None]
    return np.logaddexp.reduce(np.logaddexp(dense, sparse) + np.log(prior / prior.sum() / 2), axis=(0, 2))
