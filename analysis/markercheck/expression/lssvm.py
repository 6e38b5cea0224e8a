"""The least-squares support vector machine, as LS-SVMlab defines it.

Features are (..., genes, samples), so one call can solve a stack of gene sets. Targets are -1 or +1,
in a (samples, tasks) array. Several gammas give a stack of machines for one gene set.
"""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, check_choice


def check_settings(gamma: object, kernel: object) -> None:
    """Refuse an unknown kernel, or a gamma that is not a positive number."""
    check_choice("kernel", kernel, ("linear", "rbf"))
    if not (isinstance(gamma, Real) and 0 < float(gamma) < np.inf):
        raise InputError(f"gamma must be a positive number, not {gamma!r}.")


def _ridge(size: int, gamma: ArrayLike) -> np.ndarray:
    return np.eye(size) / np.asarray(gamma, float)[..., None, None]


def fit_kernel(kernel: np.ndarray, targets: np.ndarray, gamma: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's weight and the bias, with 1 / gamma on the diagonal and the bias free."""
    n = len(targets)
    penalised = kernel + _ridge(n, gamma)
    system = np.ones((*penalised.shape[:-2], n + 1, n + 1))
    system[..., :n, :n] = penalised
    system[..., n, n] = 0
    solution = np.linalg.solve(system, np.vstack([targets, np.zeros_like(targets[:1])]))
    return solution[..., :n, :], solution[..., n:, :]


def kernel_matrix(
    left: np.ndarray, right: np.ndarray, kernel: str, sigma2: float | None = None
) -> np.ndarray:
    """Compare samples: x'z, or exp(-|x - z|^2 / sigma2) with sigma2 the number of genes by default."""
    products = left.mT @ right
    if kernel == "linear":
        return products
    distances = (left**2).sum(axis=-2)[..., :, None] + (right**2).sum(axis=-2)[..., None, :] - 2 * products
    return np.exp(-distances / (sigma2 or left.shape[-2]))


def fit_and_score(
    train: np.ndarray, targets: np.ndarray, test: np.ndarray, gamma: ArrayLike, kernel: str
) -> np.ndarray:
    """Train, and score the test samples; the result is (..., test samples, tasks)."""
    if kernel == "linear" and train.shape[-2] < train.shape[-1]:
        # With fewer genes than samples, the same model is found sooner as a ridge regression.
        centre, level = train.mean(axis=-1, keepdims=True), targets.mean(axis=0)
        train, test = train - centre, test - centre
        penalised = train @ train.mT + _ridge(train.shape[-2], gamma)
        return test.mT @ np.linalg.solve(penalised, train @ (targets - level)) + level
    weights, bias = fit_kernel(kernel_matrix(train, train, kernel), targets, gamma)
    if kernel == "linear":  # The genes' weights cost far less than comparing every pair of samples.
        return test.mT @ (train @ weights) + bias
    return kernel_matrix(test, train, kernel) @ weights + bias
