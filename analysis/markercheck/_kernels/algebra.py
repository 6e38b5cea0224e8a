"""Small matrix products. BLAS spends longer preparing products of this size than doing them."""

import math
from functools import partial
from typing import Any

import numpy as np

from .compiler import entry, inlined, kernel, summing

Array = np.ndarray


@kernel
def copy(source: Array, target: Array) -> None:
    """Copy `source` to the start of `target`."""
    for i in range(len(source)):
        target[i] = source[i]


@partial(summing, inline=True)
def dot(a: Array, b: Array, count: int) -> Any:
    """Give the inner product of the first `count` elements."""
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@inlined
def _four_from(first: int, count: int) -> tuple[Any, ...]:
    """Give four indices to work on together, repeating the last one past the end."""
    b, c, d = min(first + 1, count - 1), min(first + 2, count - 1), min(first + 3, count - 1)
    return np.uint64(first), np.uint64(b), np.uint64(c), np.uint64(d)


@kernel
def combine(x: Array, beta: Array, out: Array) -> None:
    """Set out = beta @ x. Every patient's sum runs in one order, so equal patients get equal risks."""
    out[:] = 0.0
    for first in range(0, len(x), 4):
        a, b, c, d = _four_from(first, len(x))
        ba, bb, bc, bd = beta[a], beta[b] * (b > a), beta[c] * (c > b), beta[d] * (d > c)
        for i in range(len(out)):
            out[i] = out[i] + x[a, i] * ba + x[b, i] * bb + x[c, i] * bc + x[d, i] * bd


@summing
def multiply(matrix: Array, values: Array, out: Array) -> None:
    """Set out = matrix @ values, from the last row: `combine` leaves those in the processor's cache."""
    for first in range((len(matrix) - 1) // 4 * 4, -1, -4):
        a, b, c, d = _four_from(first, len(matrix))
        sa = sb = sc = sd = 0.0
        for k in range(matrix.shape[1]):
            sa += matrix[a, k] * values[k]
            sb += matrix[b, k] * values[k]
            sc += matrix[c, k] * values[k]
            sd += matrix[d, k] * values[k]
        out[a], out[b], out[c], out[d] = sa, sb, sc, sd


@entry
def factorise(matrix: Array, size: int, floor: float) -> int:
    """Overwrite a symmetric matrix with its Cholesky factor, mirrored, with the diagonal inverted.

    A pivot below `floor` marks a direction that the data say nothing about. It is frozen, with a
    zero on the diagonal, and the number frozen is returned.
    """
    frozen = 0
    for j in range(size):
        pivot = matrix[j, j] - dot(matrix[j], matrix[j], j)
        inverse = 1 / math.sqrt(pivot) if pivot > floor else 0.0
        frozen += inverse == 0
        matrix[j, j] = inverse
        for i in range(j + 1, size):
            matrix[j, i] = matrix[i, j] = (matrix[i, j] - dot(matrix[i], matrix[j], j)) * inverse
    return frozen


@kernel
def solve(factor: Array, size: int, slope: Array, step: Array) -> tuple[float, float]:
    """Solve for the Newton step; return step @ slope and the steepest slope in a frozen direction."""
    decrement = stranded = 0.0
    copy(slope[:size], step)
    for j in range(size):
        if factor[j, j] == 0:
            stranded = max(stranded, abs(step[j]))
        step[j] = found = step[j] * factor[j, j]
        decrement += found * found
        for k in range(size - 1, j, -1):
            step[np.uint64(k)] -= factor[j, np.uint64(k)] * found
    for j in range(size - 1, -1, -1):
        step[j] = found = step[j] * factor[j, j]
        for k in range(j):
            step[k] -= factor[j, k] * found
    return decrement, stranded
