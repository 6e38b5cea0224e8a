"""The settings of a classifier, and quick routes to the scores that its Pipeline would give."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, clone

from ..parallel import single_threaded
from ..standardising import standardise_both
from . import lssvm
from .estimators import decision_scores
from .ranking import RankedGenes, top_genes


@dataclass(frozen=True)
class Recipe:
    """How to build a model. A `classifier` takes the place of the LS-SVM, its gamma and its kernel."""

    n_genes: int
    gamma: float | tuple[float, ...]  # Several give a row of scores each.
    kernel: str
    classifier: BaseEstimator | None

    def scores(self, train: np.ndarray, positive: np.ndarray, test: np.ndarray) -> np.ndarray:
        """Train on standardised (..., genes, samples) values and score `test`."""
        if self.classifier is None:
            return lssvm.fit_and_score(train, positive, test, self.gamma, self.kernel)
        if train.ndim > 2:
            return np.stack([self.scores(old, positive, new) for old, new in zip(train, test, strict=True)])
        return decision_scores(clone(self.classifier).fit(train.T, positive), test.T)

    def raw_scores(self, train: np.ndarray, positive: np.ndarray, test: np.ndarray) -> np.ndarray:
        """Standardise both matrices on the training samples, then train and score."""
        train, test = standardise_both(train, test)
        return self.scores(train, positive, test)

    def leave_one_out(self, values: np.ndarray, positive: np.ndarray) -> np.ndarray:
        """Score each sample by a model whose genes, scale and weights were all found without it."""
        genes, samples = np.arange(len(values)), np.arange(len(positive))
        if self.n_genes < len(values):
            statistics = RankedGenes(values).without_each_sample(positive)
            selections = (top_genes(statistic, self.n_genes) for statistic in statistics)
        else:
            selections = (genes for _ in samples)
        scores = []
        with single_threaded():
            for sample, chosen in enumerate(selections):
                rows, others = values.take(chosen, axis=0), np.delete(samples, sample)
                scores.append(self.raw_scores(rows.take(others, axis=1), positive[others], rows[:, [sample]]))
        return np.concatenate(scores, axis=-1)
