"""The settings of a classifier, and quick routes to the scores that its Pipeline would give."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator, clone

from ..parallel import single_threaded
from ..standardising import standardise_both
from . import lssvm
from .estimators import decision_scores
from .held_out import linear_scores
from .ranking import RankedGenes, top_genes

GAMMAS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0)
# Fewer folds than this are as quickly fitted one by one.
MANY_FOLDS = 30


@dataclass(frozen=True)
class Recipe:
    """How to build a model. A `classifier` takes the place of the LS-SVM, its gamma and its kernel."""

    n_genes: int
    gamma: float | tuple[float, ...]  # Several give a row of scores each.
    kernel: str
    classifier: BaseEstimator | None

    @property
    def is_linear(self) -> bool:
        """Whether this is the built-in LS-SVM with a linear kernel."""
        return self.classifier is None and self.kernel == "linear"

    def scores(self, train: np.ndarray, positive: np.ndarray, test: np.ndarray) -> np.ndarray:
        """Train on standardised (..., genes, samples) values and score `test`."""
        if self.classifier is None:
            targets = np.where(positive, 1.0, -1.0)[:, None]
            return lssvm.fit_and_score(train, targets, test, self.gamma, self.kernel)[..., 0]
        if train.ndim > 2:
            return np.stack([self.scores(old, positive, new) for old, new in zip(train, test, strict=True)])
        return decision_scores(clone(self.classifier).fit(train.T, positive), test.T)

    def raw_scores(self, train: np.ndarray, positive: np.ndarray, test: np.ndarray) -> np.ndarray:
        """Standardise both matrices on the training samples, then train and score."""
        train, test = standardise_both(train, test)
        return self.scores(train, positive, test)

    def leave_one_out(
        self,
        values: np.ndarray,
        positive: np.ndarray,
        tolerance: float = 1e-11,
        ranked: RankedGenes | None = None,
    ) -> np.ndarray:
        """Score each sample by a model whose genes, scale and weights were all found without it."""
        chosen = np.full(values.shape[::-1], self.n_genes >= len(values)).T
        if self.n_genes < len(values):
            for sample, statistic in enumerate((ranked or RankedGenes(values)).without_each_sample(positive)):
                chosen[top_genes(statistic, self.n_genes), sample] = True
        scores = np.full((np.size(self.gamma), len(positive)), np.nan)
        with single_threaded():
            if self.is_linear and len(positive) >= MANY_FOLDS:
                scores = linear_scores(values, positive, chosen, np.atleast_1d(self.gamma), tolerance)
            for sample in np.flatnonzero(np.isnan(scores).any(axis=0)).tolist():
                rows = values.compress(chosen[:, sample], axis=0)
                others = np.delete(rows, sample, axis=1), np.delete(positive, sample)
                scores[:, sample] = self.raw_scores(*others, rows[:, [sample]]).ravel()
        return scores.reshape(*np.shape(self.gamma), -1)

    def tuned(self, values: np.ndarray, positive: np.ndarray) -> tuple["Recipe", np.ndarray]:
        """Return the recipe with the gamma of least leave-one-out squared error, and every held-out score."""
        scores = replace(self, gamma=GAMMAS).leave_one_out(values, positive)
        return replace(self, gamma=GAMMAS[squared_errors(scores, positive).sum(axis=1).argmin()]), scores


def squared_errors(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Measure each score against its class, coded -1 or +1."""
    return (scores - np.where(truth, 1, -1)) ** 2
