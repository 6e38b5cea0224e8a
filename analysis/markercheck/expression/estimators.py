"""Gene ranking, scaling and the LS-SVM as scikit-learn estimators, which take samples x genes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import Ridge
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import InputError, check_count
from ..standardising import mean_and_sd, standardise
from . import lssvm
from .ranking import RankedGenes, top_genes

_WITH_GAPS = {"dtype": float, "ensure_all_finite": "allow-nan"}


class LSSVMClassifier(ClassifierMixin, BaseEstimator):
    """Least-squares support vector machine. It does not scale its input; `make_classifier` does.

    Parameters
    ----------
    gamma : float
        How closely to fit the training samples. The linear case is ridge regression on labels of
        -1 and +1 with a penalty of 1 / gamma.
    kernel : {"linear", "rbf"}
    sigma2 : float, optional
        The width in ``exp(-|x - z|^2 / sigma2)``; by default the number of features.

    Notes
    -----
    A score above zero calls ``classes_[1]``. More than two classes are fitted one against the rest.
    """

    def __init__(self, gamma: float = 1.0, kernel: str = "linear", sigma2: float | None = None) -> None:
        self.gamma = gamma
        self.kernel = kernel
        self.sigma2 = sigma2

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve the machine's linear system."""
        lssvm.check_settings(self.gamma, self.kernel)
        if self.sigma2 is not None and not self.sigma2 > 0:
            raise InputError(f"sigma2 must be a positive number, not {self.sigma2!r}.")
        samples, classes = validate_data(self, X, y, dtype=float)
        check_classification_targets(classes)
        self.classes_ = np.unique(classes)
        if len(self.classes_) < 2:
            raise InputError("The training samples hold one class; a classifier needs at least two.")
        tasks = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        targets = np.where(classes[:, None] == tasks, 1.0, -1.0)
        if self.kernel == "linear":
            ridge = Ridge(1 / self.gamma).fit(samples, targets)
            self.coef_, self.intercept_ = np.atleast_2d(ridge.coef_), ridge.intercept_
        else:
            self.support_vectors_ = samples.copy()
            weights, bias = lssvm.fit_kernel(self._similarity(samples), targets, self.gamma)
            self.dual_coef_, self.intercept_ = weights.T, bias[0]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score samples: one number each for two classes, one for each class otherwise."""
        check_is_fitted(self)
        samples = validate_data(self, X, dtype=float, reset=False)
        if self.kernel == "linear":
            scores = samples @ self.coef_.T + self.intercept_
        else:
            scores = self._similarity(samples) @ self.dual_coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Call each sample's class."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _similarity(self, samples: np.ndarray) -> np.ndarray:
        return lssvm.kernel_matrix(samples.T, self.support_vectors_.T, self.kernel, self.sigma2)


class TopGenes(SelectorMixin, BaseEstimator):
    """Keep the `n_genes` columns with the largest Kruskal-Wallis statistic (Wilcoxon for two classes).

    Missing values are left out of the test. Of tied columns the earlier are kept.
    """

    def __init__(self, n_genes: int = 3000) -> None:
        self.n_genes = n_genes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Compute ``statistic_`` for every column."""
        check_count("n_genes", self.n_genes, 1, 10**7)
        samples, classes = validate_data(self, X, y, **_WITH_GAPS)
        self.statistic_ = RankedGenes(samples.T).statistic(classes)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), top_genes(self.statistic_, self.n_genes))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags


class Standardiser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Z-score as LS-SVMlab does (divisor n - 1), giving a missing value the training mean."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn each column's mean and SD."""
        self.mean_, self.sd_ = mean_and_sd(validate_data(self, X, **_WITH_GAPS).T)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return z-scores on the training scale."""
        check_is_fitted(self)
        return standardise(validate_data(self, X, reset=False, **_WITH_GAPS).T, self.mean_, self.sd_).T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def make_classifier(n_genes: int = 3000, classifier: BaseEstimator | None = None) -> Pipeline:
    """Join the steps ``rank``, ``scale`` and ``classify``; the last is a linear LS-SVM by default."""
    last = LSSVMClassifier() if classifier is None else clone(classifier)
    return Pipeline([("rank", TopGenes(n_genes)), ("scale", Standardiser()), ("classify", last)])


def decision_scores(model: BaseEstimator, samples: np.ndarray) -> np.ndarray:
    """Score samples with any fitted two-class model, so that above zero calls the second class."""
    if hasattr(model, "decision_function"):
        return model.decision_function(samples)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(samples)[:, 1] - 0.5
    return model.predict(samples) - 0.5
